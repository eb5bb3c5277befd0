// The records that list hosts, links and managers.
#include "state/formats.hpp"

namespace weft {

void read_fields(const nlohmann::json& json, KnownHosts& hosts) {
    for (const nlohmann::json& entry : stored_list(json, "ports"))
        hosts[stored_guid(entry.at("guid"))] = {
            printable(entry.at("host").get<std::string>()),
            {stored_guid(entry.at("switch")), stored_number<std::uint8_t>(entry, "port", UINT8_MAX)}};
}

void write_fields(const KnownHosts& hosts, StoredJson& json) {
    json["ports"] = StoredJson::array();
    for (const auto& [guid, host] : hosts)
        json["ports"].push_back({{"guid", guid_text(guid)},
                                 {"host", host.name},
                                 {"switch", guid_text(host.place.first)},
                                 {"port", host.place.second}});
}

void read_fields(const nlohmann::json& json, KnownManagers& managers) {
    for (const nlohmann::json& entry : stored_list(json, "partners"))
        managers.ports.emplace_back(stored_guid(entry.at("guid")), printable(entry.at("name").get<std::string>()));
}

void write_fields(const KnownManagers& managers, StoredJson& json) {
    json["partners"] = StoredJson::array();
    for (const auto& [guid, name] : managers.ports)
        json["partners"].push_back({{"guid", guid_text(guid)}, {"name", name}});
}

void read_fields(const nlohmann::json& json, ManagerRecords& managers) {
    for (const nlohmann::json& guid : stored_list(json, "stood_by_for"))
        managers.former_masters.push_back(stored_guid(guid));
    if (!json.contains("term")) return;
    managers.version = {stored_number<std::uint32_t>(json, "term", UINT32_MAX),
                        stored_number<std::uint32_t>(json, "changes", UINT32_MAX)};
    read_fields(json, managers.partners);
    managers.is_foreign = json.value("of_another_subnet", false);
}

void write_fields(const ManagerRecords& managers, StoredJson& json) {
    json["stood_by_for"] = StoredJson::array();
    for (const Guid master : managers.former_masters) json["stood_by_for"].push_back(guid_text(master));
    write_fields(managers.partners, json);
    json["of_another_subnet"] = managers.is_foreign;
    json["term"] = managers.version.term;
    json["changes"] = managers.version.changes;
}

void read_fields(const nlohmann::json& json, HeldLinks& held) {
    for (const nlohmann::json& entry : stored_list(json, "links")) {
        Problem reason{FindingCode::stored(entry.value("code", "")), printable(entry.at("reason").get<std::string>())};
        if (entry.contains("guids"))
            for (const nlohmann::json& guid : stored_list(entry, "guids")) reason.guids.push_back(stored_guid(guid));
        held.reasons[{stored_guid(entry.at("guid")), stored_number<std::uint8_t>(entry, "port", UINT8_MAX)}] =
            std::move(reason);
    }
}

void write_fields(const HeldLinks& held, StoredJson& json) {
    json["links"] = StoredJson::array();
    for (const auto& [place, reason] : held.reasons) {
        StoredJson guids = StoredJson::array();
        for (const Guid guid : reason.guids) guids.push_back(guid_text(guid));
        json["links"].push_back({{"guid", guid_text(place.first)},
                                 {"port", place.second},
                                 {"reason", reason.text},
                                 {"code", reason.code.word()},
                                 {"guids", std::move(guids)}});
    }
}

void read_fields(const nlohmann::json& json, LidMap& lids) {
    for (const nlohmann::json& entry : stored_list(json, "ports")) {
        const LidRange range{stored_number<Lid>(entry, "lid", kMaxUnicastLid),
                             stored_number<std::uint16_t>(entry, "count", kMaxUnicastLid)};
        if (range.first == 0 || range.count == 0 || range.first + range.count - 1 > kMaxUnicastLid)
            fail("a port has no unicast LID");
        lids[stored_guid(entry.at("guid"))] = range;
    }
}

void write_fields(const LidMap& lids, StoredJson& json) {
    StoredJson ports = StoredJson::array();
    for (const auto& [guid, range] : std::map(lids.begin(), lids.end()))
        ports.push_back({{"guid", guid_text(guid)}, {"lid", range.first}, {"count", range.count}});
    json["ports"] = std::move(ports);
}

}  // namespace weft
