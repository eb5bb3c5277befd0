#include "policy/steering.hpp"

#include <algorithm>

namespace weft::policy {

void Steering::edit(std::uint16_t pkey, const PartitionEdit& later) {
    using Fate = PartitionEdit::Fate;
    PartitionEdit& all = partitions[pkey];
    for (const auto& [guid, membership] : all.members)
        if (later.fate == Fate::removed && membership) revoked[guid].insert(pkey);
    for (const auto& [guid, membership] : later.members)
        if (!membership) revoked[guid].insert(pkey);
    if (later.fate == Fate::removed && all.fate == Fate::added && !all.hides_configured) {
        partitions.erase(pkey);
        return;
    }
    const bool was_removed = all.fate == Fate::removed;
    if (later.fate != Fate::kept) all = later;
    if (later.fate == Fate::added) all.hides_configured = was_removed;
    for (const auto& [guid, membership] : later.members) all.members[guid] = membership;
}

void Steering::prune(const Partitions& configured) {
    using Fate = PartitionEdit::Fate;
    for (auto& [pkey, edit] : partitions) {
        const Partition* partition = configured.find(pkey);
        if (!partition) edit.hides_configured = false;
        std::set<Guid> listed;
        if (partition && edit.fate == Fate::kept)
            for (const Member& member : partition->members) listed.insert(member.guid);
        std::erase_if(edit.members,
                      [&](const auto& member) { return !member.second && !listed.contains(member.first); });
    }
    std::erase_if(partitions, [&](const auto& entry) {
        const auto& [pkey, edit] = entry;
        if (edit.fate == Fate::added) return false;
        return !configured.find(pkey) || (edit.fate == Fate::kept && edit.members.empty());
    });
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
