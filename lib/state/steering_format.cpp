#include "mad/rate.hpp"
#include "state/formats.hpp"

namespace weft {
namespace {

constexpr std::array<std::string_view, 3> kFates{"kept", "added", "removed"};
/// In the order of Membership, and then none.
constexpr std::array<std::string_view, 4> kEditedMemberships{"limited", "full", "both", "none"};

std::uint64_t steering_number(std::string_view text, std::uint64_t most) {
    const auto number = parse_number(text);
    if (!number || *number > most) fail("{} is not a number up to {:#x}", quote(text), most);
    return *number;
}

template <std::size_t Count>
unsigned index_among(const std::array<std::string_view, Count>& words, const nlohmann::json& word) {
    const auto* found = std::ranges::find(words, word.get<std::string>());
    if (found == words.end()) fail("{} is not a known word", quote(word.get<std::string>()));
    return found - words.begin();
}

std::optional<std::uint8_t> edited_value(const nlohmann::json& json, const char* key, unsigned most) {
    if (!json.contains(key)) return std::nullopt;
    return stored_number<std::uint8_t>(json, key, most);
}

/// A word or, for a member with the key at index 0, an object.
void read_edited_member(const nlohmann::json& json, Guid guid, policy::PartitionEdit& edit) {
    const unsigned index = index_among(kEditedMemberships, json.is_object() ? json.at("membership") : json);
    edit.members[guid] = std::nullopt;
    if (index + 1 == kEditedMemberships.size()) return;
    edit.members[guid] = static_cast<policy::Membership>(index);
    if (json.is_object() && json.value("index0", false)) edit.at_index_0.insert(guid);
}

policy::PartitionEdit read_edit(const nlohmann::json& json) {
    policy::PartitionEdit edit;
    edit.fate = static_cast<policy::PartitionEdit::Fate>(index_among(kFates, json.at("fate")));
    edit.name = printable(json.at("name").get<std::string>());
    edit.has_ipoib = json.at("ipoib");
    // In doubt, a configured partition stays removed.
    edit.hides_configured = json.value("hides_configured", edit.fate == policy::PartitionEdit::Fate::added);
    edit.mtu = edited_value(json, "mtu", 5);
    edit.rate = edited_value(json, "rate", 63);
    edit.sl = edited_value(json, "sl", 15);
    if (edit.mtu == 0) fail("mtu is out of range");
    if (edit.rate && rate_code_mbps(*edit.rate) == 0) fail("rate is out of range");
    for (const auto& member : json.at("members").items())
        read_edited_member(member.value(), steering_number(member.key(), ~Guid{0}), edit);
    return edit;
}

StoredJson written_edit(const policy::PartitionEdit& edit) {
    StoredJson json{{"fate", kFates.at(static_cast<std::size_t>(edit.fate))},
                    {"name", edit.name},
                    {"ipoib", edit.has_ipoib},
                    {"hides_configured", edit.hides_configured}};
    if (edit.mtu) json["mtu"] = *edit.mtu;
    if (edit.rate) json["rate"] = *edit.rate;
    if (edit.sl) json["sl"] = *edit.sl;
    StoredJson::object_t members;
    members.reserve(edit.members.size());
    for (const auto& [guid, membership] : edit.members) {
        StoredJson value =
            membership ? kEditedMemberships.at(static_cast<std::size_t>(*membership)) : kEditedMemberships.back();
        if (edit.at_index_0.contains(guid)) value = {{"membership", value}, {"index0", true}};
        // The GUIDs differ, and a search for each would take quadratic time.
        members.emplace_back(guid_text(guid), std::move(value));
    }
    json["members"] = std::move(members);
    return json;
}

}  // namespace

void read_fields(const nlohmann::json& json, policy::Steering& steering) {
    for (const std::string& place : json.at("drained").get<std::vector<std::string>>()) {
        const auto parts = split(place, ":");
        if (parts.size() != 2) fail("{} is not GUID:PORT", quote(place));
        steering.drained.emplace(steering_number(parts[0], ~Guid{0}), steering_number(parts[1], 255));
    }
    for (const auto& entry : json.at("partitions").items()) {
        const std::uint16_t pkey = steering_number(entry.key(), policy::kDefaultPartition);
        if (pkey == 0) fail("0 is no P_Key");
        steering.partitions[pkey] = read_edit(entry.value());
    }
    const auto revoked = json.value("revoked", std::map<std::string, std::vector<std::string>>{});
    for (const auto& [guid, pkeys] : revoked)
        for (const std::string& pkey : pkeys)
            steering.revoked[steering_number(guid, ~Guid{0})].insert(steering_number(pkey, policy::kDefaultPartition));
}

void write_fields(const policy::Steering& steering, StoredJson& json) {
    json["drained"] = StoredJson::array();
    json["partitions"] = StoredJson::object();
    for (const auto& [guid, port] : steering.drained) json["drained"].push_back(fmt::format("{:#018x}:{}", guid, port));
    for (const auto& [pkey, edit] : steering.partitions)
        json["partitions"][fmt::format("{:#06x}", pkey)] = written_edit(edit);
    for (const auto& [guid, pkeys] : steering.revoked)
        for (const std::uint16_t pkey : pkeys) json["revoked"][guid_text(guid)].push_back(fmt::format("{:#06x}", pkey));
}

}  // namespace weft
