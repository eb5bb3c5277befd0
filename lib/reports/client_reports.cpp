#include "reports/client_reports.hpp"

#include "mad/registrations.hpp"

namespace weft::control {
namespace {

Json group_of(const Bytes& record) {
    namespace field = member_record;
    return {{"mgid", field::kMgid.read(record).text()},
            {"mlid", fmt::format("{:#06x}", field::kMlid.read(record))},
            {"pkey", fmt::format("{:#06x}", field::kPKey.read(record))},
            {"sl", field::kSl.read(record)},
            {"mtu", mtu_bytes(field::kMtu.value.read(record))},
            {"rate_gbps", rate_code_mbps(field::kRate.value.read(record)) / 1000.0},
            {"members", Json::array()}};
}

Json member_report(const Snapshot& snapshot, const policy::Member& member) {
    constexpr std::array kMemberships{"limited", "full", "both"};
    const bool is_port = member.kind == policy::Member::Kind::port;
    return {{"name", is_port ? port_owner(snapshot, member.guid)
                             : std::string(policy::kMemberWords.at(static_cast<std::size_t>(member.kind)))},
            {"guid", is_port ? Json(guid_text(member.guid)) : Json()},
            {"membership", kMemberships.at(static_cast<std::size_t>(member.membership))},
            {"index0", member.at_index_0}};
}

}  // namespace

Json groups_report(const Request& request) {
    const Snapshot& snapshot = request.subnet();
    if (request.status.state != SmState::master) fail("only the master shows the groups ({})", request.status.summary);
    std::map<Gid, Json> groups;
    for (std::size_t i = 0; request.status.members && i < request.status.members->size(); ++i) {
        const Bytes& record = (*request.status.members)[i];
        Json& group = groups[member_record::kMgid.read(record)];
        if (group.is_null()) group = group_of(record);
        if (const Guid guid = member_record::kPortGid.read(record).guid; guid != 0)
            group["members"].push_back({{"name", port_owner(snapshot, guid)},
                                        {"guid", guid_text(guid)},
                                        {"join_state", member_record::kJoinState.read(record)}});
    }
    Json list = Json::array();
    for (auto& [mgid, group] : groups) list.push_back(std::move(group));
    return {{"groups", std::move(list)}};
}

Json partitions_report(const Request& request) {
    const Snapshot& snapshot = request.subnet();
    Json partitions = Json::array();
    for (const policy::Partition& partition : request.status.settings->partitions->all) {
        Json members = Json::array();
        for (const policy::Member& member : partition.members) members.push_back(member_report(snapshot, member));
        Json groups = Json::array();
        for (const policy::Group& group : partition.groups) groups.push_back(group.mgid.text());
        partitions.push_back({{"name", printable(partition.name)},
                              {"pkey", fmt::format("{:#06x}", partition.pkey)},
                              {"sl", partition.sl},
                              {"edited", request.status.steering->partitions.contains(partition.pkey)},
                              {"groups", std::move(groups)},
                              {"members", std::move(members)}});
    }
    return {{"partitions", std::move(partitions)}};
}

}  // namespace weft::control
