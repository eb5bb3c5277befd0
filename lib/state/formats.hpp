// The fields of each record, for the codec. Each reader throws if the file is damaged.
#pragma once

#include <nlohmann/json.hpp>

#include "base/wall_time.hpp"
#include "state/codec.hpp"
#include "state/subnet_record.hpp"

namespace weft {

using StoredJson = nlohmann::ordered_json;

void read_fields(const nlohmann::json& json, KnownHosts& hosts);
void write_fields(const KnownHosts& hosts, StoredJson& json);
void read_fields(const nlohmann::json& json, Hardware& hardware);
void write_fields(const Hardware& hardware, StoredJson& json);
void read_fields(const nlohmann::json& json, policy::Jobs& jobs);
void write_fields(const policy::Jobs& jobs, StoredJson& json);
void read_fields(const nlohmann::json& json, KnownManagers& managers);
void write_fields(const KnownManagers& managers, StoredJson& json);
void read_fields(const nlohmann::json& json, ManagerRecords& managers);
void write_fields(const ManagerRecords& managers, StoredJson& json);
void read_fields(const nlohmann::json& json, policy::Partitions& partitions);
void write_fields(const policy::Partitions& partitions, StoredJson& json);
void read_fields(const nlohmann::json& json, policy::Steering& steering);
void write_fields(const policy::Steering& steering, StoredJson& json);
void read_fields(const nlohmann::json& json, Orders& orders);
void write_fields(const Orders& orders, StoredJson& json);
void read_fields(const nlohmann::json& json, HeldLinks& held);
void write_fields(const HeldLinks& held, StoredJson& json);
void read_fields(const nlohmann::json& json, LidMap& lids);
void write_fields(const LidMap& lids, StoredJson& json);
void read_fields(const nlohmann::json& json, StoredRegistrations& stored);
void write_fields(const StoredRegistrations& stored, StoredJson& json);
std::shared_ptr<const routing::Displaced> parse_displaced(const nlohmann::json& json);
StoredJson json_of(const routing::Displaced& displaced);
void read_fields(const nlohmann::json& json, RoutingRecord& record);
void write_fields(const RoutingRecord& record, StoredJson& json);
void read_fields(const nlohmann::json& json, SubnetRecord& record);
void write_fields(const SubnetRecord& record, StoredJson& json);

template <typename Number>
Number stored_number(const nlohmann::json& object, const char* key, std::uint64_t most) {
    const nlohmann::json& value = object.at(key);
    if (!value.is_number_unsigned() || value.get<std::uint64_t>() > most) fail("{} is out of range", key);
    return value.get<Number>();
}

/// From milliseconds since 1970.
inline WallTime stored_time(const nlohmann::json& object, const char* key, std::uint64_t latest) {
    return WallTime(std::chrono::milliseconds(stored_number<std::int64_t>(object, key, latest)));
}

inline const nlohmann::json& stored_list(const nlohmann::json& object, const char* key) {
    if (!object.at(key).is_array()) fail("{} is not a list", key);
    return object.at(key);
}

inline std::uint64_t stored_guid(const nlohmann::json& value) {
    const auto guid = parse_number(value.get<std::string>(), 16);
    if (!guid) fail("{} is not a GUID", quote(value.get<std::string>()));
    return *guid;
}

}  // namespace weft
