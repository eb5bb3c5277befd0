// Writes only what OpenSM's reader takes too: whole keywords in their own letter case, and short lines.
#include "reports/exports.hpp"

namespace weft::control {
namespace {

using MemberRun = std::vector<policy::Member>;

/// The format cannot quote, and a host chooses its own description.
std::string conf_word(std::string text) {
    const auto is_special = [](unsigned char letter) {
        return !std::isalnum(letter) && std::string_view("-_./ ").find(letter) == std::string_view::npos;
    };
    std::ranges::replace_if(text, is_special, '_');
    return text;
}

std::string member_line(const policy::Member& member, char end, const Snapshot& snapshot) {
    constexpr std::array kMemberships{"limited", "full", "both"};
    const bool is_port = member.kind == policy::Member::Kind::port;
    const bool is_present = is_port && snapshot.end_port_table().by_guid(member.guid);
    return fmt::format(
        "    {}={}{}{}\n",
        is_port ? guid_text(member.guid) : std::string(policy::kMemberWords.at(static_cast<std::size_t>(member.kind))),
        kMemberships.at(static_cast<std::size_t>(member.membership)), end,
        is_present ? "  # " + conf_word(port_owner(snapshot, member.guid)) : "");
}

/// The flags in which a group differs from what it would inherit.
std::string group_flags(const policy::Group& group, const policy::Group& inherited) {
    std::string text;
    if (group.scope != inherited.scope) text += fmt::format(", scope={}", group.scope);
    if (group.qkey != inherited.qkey || !group.mgid.is_ip()) text += fmt::format(", Q_Key={:#x}", group.qkey);
    if (group.traffic_class != 0) text += fmt::format(", TClass={}", group.traffic_class);
    if (group.flow_label != inherited.flow_label) text += fmt::format(", FlowLabel={}", group.flow_label);
    return text;
}

/// `indx0` holds for a whole definition, and the order of members matters. So each run gets a definition of its own.
std::vector<MemberRun> member_runs(const policy::Partition& partition) {
    MemberRun members = partition.members;
    // Weft's own port is a full member of the default partition whatever the list says.
    const auto is_limited = [](const policy::Member& one) { return one.membership == policy::Membership::limited; };
    const policy::Member self{policy::Member::Kind::self, 0, policy::Membership::full};
    if (partition.pkey == policy::kDefaultPartition && std::ranges::any_of(members, is_limited) &&
        members.back() != self)
        members.push_back(self);
    std::vector<MemberRun> runs(1);
    for (const policy::Member& member : members) {
        if (!runs.back().empty() && runs.back().back().at_index_0 != member.at_index_0) runs.emplace_back();
        runs.back().push_back(member);
    }
    return runs;
}

/// The first definition of a partition has its groups.
struct GroupText {
    std::string flags;
    std::string lines;
    unsigned sl = 0;
};

GroupText group_text(const policy::Partition& partition) {
    const std::vector<policy::Group>& groups = partition.groups;
    const auto broadcast = std::ranges::find(groups, Gid::broadcast(partition.pkey), &policy::Group::mgid);
    const auto ip_group = std::ranges::find_if(groups, [](const policy::Group& group) { return group.mgid.is_ip(); });
    GroupText text{.sl = partition.sl};
    policy::Group head;
    if (broadcast != groups.end()) {
        head = *broadcast;
        text.sl = head.sl;
        text.flags = fmt::format(", ipoib, mtu={}, rate={}{}", head.mtu, head.rate, group_flags(head, {}));
    } else if (ip_group != groups.end()) {
        text.flags = fmt::format(", mtu={}, rate={}", ip_group->mtu, ip_group->rate);
    }
    for (const policy::Group& group : groups)
        if (group.mgid != head.mgid)
            text.lines += fmt::format("    mgid={}, mtu={}, rate={}, sl={}{}\n", group.mgid.text(), group.mtu,
                                      group.rate, group.sl, group_flags(group, head));
    return text;
}

std::string definitions_of(const policy::Partition& partition, const Snapshot& snapshot) {
    GroupText groups = group_text(partition);
    std::vector<MemberRun> runs = member_runs(partition);
    // The last `sl` is that of the paths.
    if (groups.sl != partition.sl) runs.emplace(runs.begin());
    const bool gives_sl = groups.sl != 0 || partition.sl != 0;
    std::string text;
    for (const MemberRun& run : runs) {
        text += fmt::format("{}={:#06x}{}", conf_word(partition.name), partition.pkey, groups.flags);
        if (gives_sl) text += fmt::format(", sl={}", groups.sl);
        if (!run.empty() && run.front().at_index_0) text += ", indx0";
        text += " :\n" + groups.lines;
        // OpenSM discards the whole file if a line starts with the semicolon.
        for (const policy::Member& member : run)
            text += member_line(member, &member == &run.back() ? ';' : ',', snapshot);
        if (run.empty()) text += "    NONE;\n";
        groups = {.sl = partition.sl};
    }
    return text;
}

}  // namespace

std::string partitions_conf(const Settings& settings, const Snapshot& snapshot) {
    std::string text = "# The partitions in force, from weftctl export partitions.\n";
    if (settings.qos) text += "# Each sl= needs qos TRUE.\n";
    if (settings.allow_both_pkeys) text += "# Each =both needs allow_both_pkeys TRUE.\n";
    for (const policy::Partition& partition : settings.partitions->all)
        text += '\n' + definitions_of(partition, snapshot);
    return text;
}

}  // namespace weft::control
