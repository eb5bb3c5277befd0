#include <boost/algorithm/hex.hpp>

#include <chrono>

#include "state/formats.hpp"

namespace weft {
namespace {

/// After longer than this, another manager may well have served the subnet from our port.
constexpr std::int64_t kLongestRestartSeconds = 300;

constexpr std::array kRecordLists{
    std::pair{"aliases", &Registrations::aliases}, std::pair{"members", &Registrations::members},
    std::pair{"services", &Registrations::services}, std::pair{"subscriptions", &Registrations::subscriptions}};

std::int64_t unix_time() { return std::chrono::system_clock::to_time_t(std::chrono::system_clock::now()); }

}  // namespace

void read_fields(const nlohmann::json& json, StoredRegistrations& stored) try {
    for (const auto& [key, list] : kRecordLists)
        for (const auto& record : json.at(key))
            boost::algorithm::unhex(record.get<std::string>(),
                                    std::back_inserter((stored.registrations.*list).emplace_back()));
    // Any JSON number fits a double.
    const double age = static_cast<double>(unix_time()) - json.value("stopped_at", 0.0);
    stored.is_complete = age >= 0 && age <= kLongestRestartSeconds;
} catch (const boost::algorithm::hex_decode_error&) {
    fail("a record is not hexadecimal");
}

void write_fields(const StoredRegistrations& stored, StoredJson& json) {
    if (stored.is_complete) json["stopped_at"] = unix_time();
    for (const auto& [key, list] : kRecordLists) {
        json[key] = StoredJson::array();
        for (const Bytes& record : stored.registrations.*list)
            json[key].push_back(boost::algorithm::hex_lower(std::string(record.begin(), record.end())));
    }
}

}  // namespace weft
