#include "state/registration_memory.hpp"

#include <boost/algorithm/hex.hpp>

#include <chrono>

#include "state/stored_json.hpp"

namespace weft {
namespace {

constexpr int kRegistrationFormat = 1;
/// After longer than this, another manager may well have served the subnet from our port.
constexpr std::int64_t kLongestRestartSeconds = 300;

constexpr std::array kRecordLists{
    std::pair{"aliases", &Registrations::aliases}, std::pair{"members", &Registrations::members},
    std::pair{"services", &Registrations::services}, std::pair{"subscriptions", &Registrations::subscriptions}};

std::int64_t unix_time() { return std::chrono::system_clock::to_time_t(std::chrono::system_clock::now()); }

RegistrationMemory::Recalled parse_registrations(const nlohmann::json& json) try {
    RegistrationMemory::Recalled recalled;
    for (const auto& [key, list] : kRecordLists)
        for (const auto& record : json.at(key))
            boost::algorithm::unhex(record.get<std::string>(),
                                    std::back_inserter((recalled.registrations.*list).emplace_back()));
    // Any JSON number fits a double.
    const double age = static_cast<double>(unix_time()) - json.value("stopped_at", 0.0);
    recalled.is_complete = age >= 0 && age <= kLongestRestartSeconds;
    return recalled;
} catch (const boost::algorithm::hex_decode_error&) {
    fail("a record is not hexadecimal");
}

std::string registrations_text(const Registrations& registrations, bool is_last) {
    nlohmann::ordered_json json{{"format", kRegistrationFormat}};
    if (is_last) json["stopped_at"] = unix_time();
    for (const auto& [key, list] : kRecordLists) {
        auto& records = json[key] = nlohmann::ordered_json::array();
        for (const Bytes& record : registrations.*list)
            records.push_back(boost::algorithm::hex_lower(std::string(record.begin(), record.end())));
    }
    return json.dump(1) + "\n";
}

}  // namespace

RegistrationMemory::RegistrationMemory(Store& store, EventSink& events, Guid local_port)
    : store_(store), events_(events), name_(file_name(local_port)) {}

std::string RegistrationMemory::file_name(Guid local_port) {
    return fmt::format("weft-clients-{:016x}.json", local_port);
}

RegistrationMemory::Recalled RegistrationMemory::recall() const {
    try {
        if (const TextFile file = store_.read(name_); !file.text.empty())
            return parse_stored(file, kRegistrationFormat, parse_registrations);
    } catch (const Error& error) {
        events_.emit(event::kStorageProblem,
                     "cannot read the stored groups and services, so hosts must register again: {}", error.what());
    }
    return {};
}

void RegistrationMemory::remember(Registrations registrations, bool is_last) {
    try {
        store_.update(name_, [kept = std::make_shared<const Registrations>(std::move(registrations)),
                              is_last](const TextFile&) { return registrations_text(*kept, is_last); });
    } catch (const Error& error) {
        events_.emit(event::kStorageProblem, "cannot store groups and services: {}; a restart may change MLIDs",
                     error.what());
    }
}

}  // namespace weft
