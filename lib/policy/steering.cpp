#include "policy/steering.hpp"

#include <algorithm>

namespace weft::policy {
namespace {

bool is_broadcast(const Group& group) { return group.mgid == Gid::broadcast(group.pkey, group.scope); }

/// It gets the MTU and rate of the partition's other IP groups, or else those of `model`.
void add_broadcast_group(Partition& partition, Group model) {
    for (const Group& group : partition.groups) {
        if (is_broadcast(group)) return;
        if (group.mgid.is_ip()) model = group;
    }
    const std::uint16_t pkey = partition.pkey | kFullMember;
    partition.groups.push_back(
        {.mgid = Gid::broadcast(pkey), .pkey = pkey, .mtu = model.mtu, .rate = model.rate, .sl = partition.sl});
}

void change_values(Partition& partition, const PartitionEdit& edit) {
    for (Group& group : partition.groups) {
        // A group with an SL of its own keeps it.
        if (is_broadcast(group) || group.sl == partition.sl) group.sl = edit.sl.value_or(group.sl);
        if (!group.mgid.is_ip()) continue;
        group.mtu = edit.mtu.value_or(group.mtu);
        group.rate = edit.rate.value_or(group.rate);
    }
    if (!edit.sl) return;
    partition.sl = *edit.sl;
    partition.sl_place = "weftctl";
}

void change_members(Partition& partition, const PartitionEdit& edit) {
    std::erase_if(partition.members, [&](const Member& member) {
        return member.kind == Member::Kind::port && edit.members.contains(member.guid);
    });
    for (const auto& [guid, membership] : edit.members)
        if (membership)
            partition.members.push_back({Member::Kind::port, guid, *membership, edit.at_index_0.contains(guid)});
}

}  // namespace

void Steering::edit(std::uint16_t pkey, const PartitionEdit& later) {
    using Fate = PartitionEdit::Fate;
    if (later.is_empty()) return;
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
    all.has_ipoib |= later.has_ipoib;
    if (later.mtu) all.mtu = later.mtu;
    if (later.rate) all.rate = later.rate;
    if (later.sl) all.sl = later.sl;
    for (const auto& [guid, membership] : later.members) {
        all.members[guid] = membership;
        all.at_index_0.erase(guid);
    }
    all.at_index_0.insert(later.at_index_0.begin(), later.at_index_0.end());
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
        return !configured.find(pkey) || edit.is_empty();
    });
}

void Steering::restore_dormant(const Steering& unpruned, const Steering& stored, const Partitions& before) {
    Steering used = stored;
    used.prune(before);
    const auto removes = [](const Steering& steering, std::uint16_t pkey, Guid port) {
        const auto edit = steering.partitions.find(pkey);
        return edit != steering.partitions.end() && edit->second.members.contains(port) &&
               !edit->second.members.at(port);
    };
    for (const auto& [pkey, edit] : unpruned.partitions) {
        if (!stored.partitions.contains(pkey)) continue;
        if (edit.fate == PartitionEdit::Fate::added) {
            if (!before.find(pkey)) partitions[pkey].hides_configured = edit.hides_configured;
            continue;
        }
        if (!before.find(pkey)) partitions[pkey] = edit;
        for (const auto& [port, membership] : edit.members)
            if (!membership && removes(stored, pkey, port) && !removes(used, pkey, port))
                partitions[pkey].members[port] = std::nullopt;
    }
}

Partitions Steering::applied_to(Partitions configured) const {
    std::vector<Partition>& all = configured.all;
    // It has the MTU and rate that the site has found right for its hosts.
    const Group model = all.back().groups.empty() ? Group{} : all.back().groups.front();
    for (const auto& [pkey, edit] : partitions) {
        auto at = std::ranges::lower_bound(all, pkey, {}, &Partition::pkey);
        const bool exists = at->pkey == pkey;
        if (edit.fate != PartitionEdit::Fate::kept && pkey == kDefaultPartition) continue;
        if (edit.fate != PartitionEdit::Fate::kept && exists) at = all.erase(at);
        if (edit.fate == PartitionEdit::Fate::added) at = all.insert(at, {edit.name, pkey});
        if (at->pkey != pkey) continue;
        if (edit.has_ipoib) add_broadcast_group(*at, model);
        change_values(*at, edit);
        change_members(*at, edit);
    }
    return configured;
}

}  // namespace weft::policy
