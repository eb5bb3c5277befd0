#include "state/formats.hpp"

namespace weft {
namespace {

/// In the order of Membership.
constexpr std::array<std::string_view, 3> kStoredMemberships{"limited", "full", "both"};

policy::Member stored_member(const std::string& text) {
    const std::vector<std::string_view> words = split(text);
    const bool at_index_0 = words.size() == 3 && words[2] == "indx0";
    if (words.size() != 2 && !at_index_0) fail("{} is not a member", quote(text));
    const auto guid = parse_number(words[0]);
    const auto* kind = guid ? policy::kMemberWords.begin() : std::ranges::find(policy::kMemberWords, words[0]);
    const auto* membership = std::ranges::find(kStoredMemberships, words[1]);
    if (kind == policy::kMemberWords.end() || membership == kStoredMemberships.end())
        fail("{} is not a member", quote(text));
    return {static_cast<policy::Member::Kind>(kind - policy::kMemberWords.begin()), guid.value_or(0),
            static_cast<policy::Membership>(membership - kStoredMemberships.begin()), at_index_0};
}

policy::Group stored_group(const nlohmann::json& json, std::uint16_t pkey) {
    const auto mgid = Gid::parse(json.at("mgid").get<std::string>());
    if (!mgid || !mgid->is_multicast()) fail("a group has no multicast address");
    return {*mgid,
            static_cast<std::uint16_t>(pkey | kFullMember),
            stored_number<std::uint32_t>(json, "qkey", 0xffffffff),
            stored_number<std::uint32_t>(json, "flow_label", 0xfffff),
            stored_number<std::uint8_t>(json, "mtu", 5),
            stored_number<std::uint8_t>(json, "rate", 63),
            stored_number<std::uint8_t>(json, "sl", 15),
            stored_number<std::uint8_t>(json, "traffic_class", 255),
            stored_number<std::uint8_t>(json, "scope", 15)};
}

}  // namespace

void read_fields(const nlohmann::json& json, policy::Partitions& partitions) {
    partitions.is_adopted = json.value("adopted", false);
    for (const nlohmann::json& entry : stored_list(json, "partitions")) {
        policy::Partition partition{entry.at("name").get<std::string>(),
                                    stored_number<std::uint16_t>(entry, "pkey", policy::kDefaultPartition),
                                    stored_number<std::uint8_t>(entry, "sl", 15)};
        if (partition.pkey <= (partitions.all.empty() ? 0 : partitions.all.back().pkey))
            fail("the P_Keys are out of order");
        partition.sl_place = printable(entry.at("sl_place").get<std::string>());
        for (const nlohmann::json& group : stored_list(entry, "groups"))
            partition.groups.push_back(stored_group(group, partition.pkey));
        for (const nlohmann::json& member : stored_list(entry, "members"))
            partition.members.push_back(stored_member(member.get<std::string>()));
        partitions.all.push_back(std::move(partition));
    }
    if (!partitions.find(kDefaultPKey)) fail("the default partition is missing");
}

void write_fields(const policy::Partitions& partitions, StoredJson& json) {
    StoredJson all = StoredJson::array();
    for (const policy::Partition& partition : partitions.all) {
        StoredJson groups = StoredJson::array();
        for (const policy::Group& group : partition.groups)
            groups.push_back({{"mgid", group.mgid.text()},
                              {"qkey", group.qkey},
                              {"flow_label", group.flow_label},
                              {"mtu", group.mtu},
                              {"rate", group.rate},
                              {"sl", group.sl},
                              {"traffic_class", group.traffic_class},
                              {"scope", group.scope}});
        StoredJson members = StoredJson::array();
        for (const policy::Member& member : partition.members) {
            const std::string_view kind = policy::kMemberWords.at(static_cast<std::size_t>(member.kind));
            members.push_back(fmt::format("{} {}{}", kind.empty() ? guid_text(member.guid) : kind,
                                          kStoredMemberships.at(static_cast<std::size_t>(member.membership)),
                                          member.at_index_0 ? " indx0" : ""));
        }
        all.push_back({{"name", partition.name},
                       {"pkey", partition.pkey},
                       {"sl", partition.sl},
                       {"sl_place", partition.sl_place},
                       {"groups", std::move(groups)},
                       {"members", std::move(members)}});
    }
    json["partitions"] = std::move(all);
    if (partitions.is_adopted) json["adopted"] = true;
}

}  // namespace weft
