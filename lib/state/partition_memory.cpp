#include "state/partition_memory.hpp"

#include "base/text.hpp"
#include "state/host_memory.hpp"
#include "state/stored_json.hpp"

namespace weft {
namespace {

constexpr int kPartitionFormat = 1;
/// In the order of Member::Kind and of Membership. A port goes by its GUID.
constexpr std::array<std::string_view, 6> kStoredKinds{"", "ALL", "ALL_CAS", "ALL_SWITCHES", "ALL_ROUTERS", "SELF"};
constexpr std::array<std::string_view, 3> kStoredMemberships{"limited", "full", "both"};

policy::Member stored_member(const std::string& text) {
    const std::vector<std::string_view> words = split(text);
    const bool at_index_0 = words.size() == 3 && words[2] == "indx0";
    if (words.size() != 2 && !at_index_0) fail("{} is not a member", quote(text));
    const auto guid = parse_number(words[0]);
    const auto* kind = guid ? kStoredKinds.begin() : std::ranges::find(kStoredKinds, words[0]);
    const auto* membership = std::ranges::find(kStoredMemberships, words[1]);
    if (kind == kStoredKinds.end() || membership == kStoredMemberships.end()) fail("{} is not a member", quote(text));
    return {static_cast<policy::Member::Kind>(kind - kStoredKinds.begin()), guid.value_or(0),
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

policy::Partitions stored_partitions(const nlohmann::json& json) {
    policy::Partitions result{.is_adopted = json.value("adopted", false)};
    for (const nlohmann::json& entry : stored_list(json, "partitions")) {
        policy::Partition partition{entry.at("name").get<std::string>(),
                                    stored_number<std::uint16_t>(entry, "pkey", policy::kDefaultPartition),
                                    stored_number<std::uint8_t>(entry, "sl", 15)};
        if (partition.pkey <= (result.all.empty() ? 0 : result.all.back().pkey)) fail("the P_Keys are out of order");
        partition.sl_place = printable(entry.at("sl_place").get<std::string>());
        for (const nlohmann::json& group : stored_list(entry, "groups"))
            partition.groups.push_back(stored_group(group, partition.pkey));
        for (const nlohmann::json& member : stored_list(entry, "members"))
            partition.members.push_back(stored_member(member.get<std::string>()));
        result.all.push_back(std::move(partition));
    }
    if (!result.find(kDefaultPKey)) fail("the default partition is missing");
    return result;
}

std::string stored_text(const policy::Partitions& partitions) {
    using Json = nlohmann::json;
    Json all = Json::array();
    for (const policy::Partition& partition : partitions.all) {
        Json groups = Json::array();
        for (const policy::Group& group : partition.groups)
            groups.push_back({{"mgid", group.mgid.text()},
                              {"qkey", group.qkey},
                              {"flow_label", group.flow_label},
                              {"mtu", group.mtu},
                              {"rate", group.rate},
                              {"sl", group.sl},
                              {"traffic_class", group.traffic_class},
                              {"scope", group.scope}});
        Json members = Json::array();
        for (const policy::Member& member : partition.members) {
            const std::string_view kind = kStoredKinds.at(static_cast<std::size_t>(member.kind));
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
    Json json{{"format", kPartitionFormat}, {"partitions", std::move(all)}};
    if (partitions.is_adopted) json["adopted"] = true;
    return json.dump(-1, ' ', false, Json::error_handler_t::replace) + "\n";
}

/// Whether these say just what holds without a policy.
bool is_open(const policy::Partitions& partitions) {
    const policy::Partition open = policy::Partitions::open().all.front();
    const policy::Partition& first = partitions.all.front();
    return first.pkey == open.pkey && first.sl == open.sl && first.groups == open.groups &&
           first.members == open.members;
}

}  // namespace

PartitionMemory::PartitionMemory(Store& store, EventSink& events, Guid local_port)
    : store_(store), events_(events), name_(fmt::format("weft-partitions-{:016x}.json", local_port)) {
    try {
        if (!store_.has(name_)) return;
        const TextFile file = store_.read(name_);
        // Weft 0.1.0 emptied the file when a policy was dropped. It never stored hosts, so those tell the two apart.
        if (file.text.empty() && !store_.has(HostMemory::file_name(local_port))) {
            unsaved_ = true;
            return;
        }
        policy::Partitions stored = parse_stored(file, kPartitionFormat, stored_partitions);
        if (!is_open(stored)) in_force_ = std::make_shared<const policy::Partitions>(std::move(stored));
    } catch (const Error& error) {
        damage_ = error.what();
    }
}

std::shared_ptr<const policy::Partitions> PartitionMemory::choose(
    const std::shared_ptr<const policy::Partitions>& configured) {
    if (configured) return configured;
    if (!damage_.empty())
        fail("no partitions are configured, and those last in force cannot be read: {}; {}", damage_,
             kHowToDropPartitions);
    if (!in_force_) return std::make_shared<const policy::Partitions>(policy::Partitions::open());
    if (in_force_->is_adopted) return in_force_;
    events_.emit(event::kStorageProblem,
                 "the partition file is missing or defines nothing, so the partitions last in force stay; {}",
                 kHowToDropPartitions);
    return in_force_;
}

void PartitionMemory::remember(const std::shared_ptr<const policy::Partitions>& configured) {
    if (configured) {
        unsaved_ |= in_force_ || !damage_.empty() || !is_open(*configured);
        in_force_ = is_open(*configured) ? nullptr : configured;
        damage_.clear();
    }
    if (!unsaved_) return;
    try {
        store_.update(name_, [kept = in_force_](const TextFile&) {
            return stored_text(kept ? *kept : policy::Partitions::open());
        });
        unsaved_ = false;
    } catch (const Error& error) {
        events_.emit(event::kStorageProblem,
                     "cannot store the partitions: {}; after a restart only the configuration has them", error.what());
    }
}

}  // namespace weft
