#include "policy/steering.hpp"

#include <algorithm>

namespace weft::policy {

void Steering::edit(std::uint16_t pkey, const PartitionEdit& later) {
    PartitionEdit& all = partitions[pkey];
    if (later.fate != PartitionEdit::Fate::kept) all = later;
    for (const auto& [guid, membership] : later.members) all.members[guid] = membership;
}

Partitions Steering::applied_to(Partitions configured) const {
    std::vector<Partition>& all = configured.all;
    const std::vector<Group> default_groups = all.back().groups;
    for (const auto& [pkey, edit] : partitions) {
        auto at = std::ranges::lower_bound(all, pkey, {}, &Partition::pkey);
        const bool exists = at->pkey == pkey;
        if (edit.fate != PartitionEdit::Fate::kept && pkey == kDefaultPartition) continue;
        if (edit.fate != PartitionEdit::Fate::kept && exists) at = all.erase(at);
        if (edit.fate == PartitionEdit::Fate::added) {
            at = all.insert(at, {edit.name, pkey});
            // With the MTU and rate that the site has found right for its hosts.
            Group broadcast =
                default_groups.empty() ? Group{} : Group{.mtu = default_groups[0].mtu, .rate = default_groups[0].rate};
            broadcast.pkey = pkey | kFullMember;
            broadcast.mgid = Gid::broadcast(broadcast.pkey);
            if (edit.has_ipoib) at->groups.push_back(broadcast);
        }
        if (at->pkey != pkey) continue;
        std::erase_if(at->members, [&changed = edit.members](const Member& member) {
            return member.kind == Member::Kind::port && changed.contains(member.guid);
        });
        for (const auto& [guid, membership] : edit.members)
            if (membership) at->members.push_back({Member::Kind::port, guid, *membership});
    }
    return configured;
}

}  // namespace weft::policy
