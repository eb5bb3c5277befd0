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
        policy::PartitionEdit& edit = steering.partitions[pkey];
        edit.fate = static_cast<policy::PartitionEdit::Fate>(index_among(kFates, entry.value().at("fate")));
        edit.name = printable(entry.value().at("name").get<std::string>());
        edit.has_ipoib = entry.value().at("ipoib");
        // In doubt, a configured partition stays removed.
        edit.hides_configured =
            entry.value().value("hides_configured", edit.fate == policy::PartitionEdit::Fate::added);
        for (const auto& member : entry.value().at("members").items()) {
            auto& membership = edit.members[steering_number(member.key(), ~Guid{0})];
            if (const unsigned index = index_among(kEditedMemberships, member.value());
                index + 1 < kEditedMemberships.size())
                membership = static_cast<policy::Membership>(index);
        }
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
    for (const auto& [pkey, edit] : steering.partitions) {
        StoredJson members = StoredJson::object();
        for (const auto& [guid, membership] : edit.members)
            members[guid_text(guid)] =
                membership ? kEditedMemberships.at(static_cast<std::size_t>(*membership)) : kEditedMemberships.back();
        json["partitions"][fmt::format("{:#06x}", pkey)] = {{"fate", kFates.at(static_cast<std::size_t>(edit.fate))},
                                                            {"name", edit.name},
                                                            {"ipoib", edit.has_ipoib},
                                                            {"hides_configured", edit.hides_configured},
                                                            {"members", members}};
    }
    for (const auto& [guid, pkeys] : steering.revoked)
        for (const std::uint16_t pkey : pkeys) json["revoked"][guid_text(guid)].push_back(fmt::format("{:#06x}", pkey));
}

}  // namespace weft
