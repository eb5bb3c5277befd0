// The records that list hosts and managers.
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

void read_fields(const nlohmann::json& json, FormerMasters& masters) {
    for (const nlohmann::json& guid : stored_list(json, "stood_by_for")) masters.guids.push_back(stored_guid(guid));
}

void write_fields(const FormerMasters& masters, StoredJson& json) {
    json["stood_by_for"] = StoredJson::array();
    for (const Guid master : masters.guids) json["stood_by_for"].push_back(guid_text(master));
}

}  // namespace weft
