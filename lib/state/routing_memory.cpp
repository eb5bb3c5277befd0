#include "state/routing_memory.hpp"

#include <boost/algorithm/hex.hpp>
#include <nlohmann/json.hpp>

namespace weft {
namespace {

constexpr int kFormat = 1;

RoutingRecord parse(const TextFile& file) try {
    const auto json = nlohmann::json::parse(file.text);
    if (const double format = json.at("format"); format != kFormat)
        fail("{}: format {} is from a later release", file.name, format);
    RoutingRecord record{parse_number(json.at("fingerprint").get<std::string>(), 16).value_or(0),
                         printable(json.at("engine").get<std::string>()),
                         printable(json.at("explanation").get<std::string>()), json.at("uses_lanes"),
                         json.at("foreign")};
    boost::algorithm::unhex(json.at("memo").get<std::string>(), std::back_inserter(record.memo));
    return record;
} catch (const nlohmann::json::exception& error) {
    fail("{}: {}", file.name, printable(error.what()));
} catch (const boost::algorithm::hex_decode_error&) {
    fail("{}: the memo is not hexadecimal", file.name);
}

std::string text_of(const RoutingRecord& record) {
    std::string memo;
    boost::algorithm::hex_lower(record.memo, std::back_inserter(memo));
    const nlohmann::ordered_json json{{"format", kFormat},
                                      {"fingerprint", fmt::format("{:#018x}", record.fingerprint)},
                                      {"engine", record.engine},
                                      {"explanation", record.explanation},
                                      {"uses_lanes", record.uses_lanes},
                                      {"foreign", record.is_foreign},
                                      {"memo", memo}};
    return json.dump(2, ' ', true, nlohmann::json::error_handler_t::replace) + "\n";
}

}  // namespace

RoutingMemory::RoutingMemory(Store& store, Log& log, Guid local_port)
    : store_(store), log_(log), name_(fmt::format("weft-routing-{:016x}.json", local_port)) {
    try {
        if (const TextFile file = store_.read(name_); !file.text.empty()) record_ = parse(file);
    } catch (const Error& error) {
        log_(Level::warning, "cannot read which engine ran last, so running tables count as another manager's: {}",
             error.what());
    }
}

void RoutingMemory::remember(const RoutingRecord& record) {
    unsaved_ |= std::exchange(record_, record) != record;
    if (!unsaved_) return;
    try {
        store_.update(name_, [record](const TextFile&) { return text_of(record); });
        unsaved_ = false;
    } catch (const Error& error) {
        log_(Level::warning, "cannot store which engine runs: {}; a restart may move routes", error.what());
    }
}

}  // namespace weft
