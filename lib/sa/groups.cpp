#include "sa/groups.hpp"

#include "mad/constants.hpp"

namespace weft::sa {
namespace {

void count_down(std::unordered_map<Guid, unsigned>& counts, Guid port) {
    if (port == 0) return;
    --counts[port];
    if (counts[port] == 0) counts.erase(port);
}

void count_up(std::unordered_map<Guid, unsigned>& counts, Guid port) {
    if (port != 0) ++counts[port];
}

}  // namespace

MemberRecord Group::record(const Gid& port_gid, const Member& member) const {
    MemberRecord result = values;
    member_record::kPortGid.write(result, port_gid);
    member_record::kJoinState.write(result, member.state);
    member_record::kProxyJoin.write(result, member.is_proxy());
    return result;
}

Group* Groups::find(const Gid& mgid) {
    const auto found = groups_.find(mgid);
    return found == groups_.end() ? nullptr : &found->second;
}

const Group* Groups::find(const Gid& mgid) const {
    const auto found = groups_.find(mgid);
    return found == groups_.end() ? nullptr : &found->second;
}

std::size_t Groups::memberships_of(Guid port) const { return by_port_.contains(port) ? by_port_.at(port).size() : 0; }

unsigned Groups::requested_by(Guid port) const { return requested_.contains(port) ? requested_.at(port) : 0; }

unsigned Groups::mlids_charged_to(Guid port) const { return charged_.contains(port) ? charged_.at(port) : 0; }

std::vector<Attachment> Groups::attachments(Lid mlid) const {
    std::vector<Attachment> result;
    if (!by_mlid_.contains(mlid)) return result;
    for (const Gid& mgid : by_mlid_.at(mlid).groups)
        for (const auto& [guid, member] : groups_.at(mgid).members)
            result.push_back({member.port, (member.state & join_state::kReceiving) != 0});
    return result;
}

Lid Groups::mlid_to_share(const Gid& mgid) const {
    constexpr unsigned kHostBits = 24;
    const bool is_solicited_node =
        (mgid.prefix & 0xfff0ffff0000ffff) == 0xff10601b00000000 && mgid.guid >> kHostBits == 0x1ff;
    const auto sibling = groups_.lower_bound({mgid.prefix, mgid.guid >> kHostBits << kHostBits});
    const bool has_sibling = sibling != groups_.end() && sibling->first.prefix == mgid.prefix &&
                             sibling->first.guid >> kHostBits == mgid.guid >> kHostBits;
    return is_solicited_node && has_sibling ? sibling->second.mlid() : 0;
}

Lid Groups::free_mlid(Lid wanted, unsigned capacity) const {
    const auto fits = [&](Lid mlid) { return mlid >= kFirstMulticastLid && mlid < kFirstMulticastLid + capacity; };
    if (fits(wanted) && !by_mlid_.contains(wanted)) return wanted;
    return fits(lowest_free_) ? lowest_free_ : 0;
}

Group& Groups::create(const MemberRecord& values, Guid founder) {
    Group& group = groups_[member_record::kMgid.read(values)];
    group.values = values;
    MlidUse& use = by_mlid_[group.mlid()];
    if (use.groups.empty()) charge(use, founder);
    use.groups.insert(group.mgid());
    while (by_mlid_.contains(lowest_free_)) ++lowest_free_;
    pending_.changed = true;
    return group;
}

const Member& Groups::join(Group& group, Guid guid, const Member& member) {
    Member& held = group.members.try_emplace(guid, Member{member.port}).first->second;
    if (held.state == 0 || (held.is_proxy() && !member.is_proxy())) {
        count_down(requested_, held.requester);
        held.requester = member.requester;
        count_up(requested_, held.requester);
        pending_.changed = true;
    }
    const unsigned before = held.state;
    held.state |= member.state;
    if (held.state == before) return held;
    by_port_[member.port].emplace(group.mgid(), guid);
    const bool starts_owning = !(before & join_state::kOwning) && (held.state & join_state::kOwning);
    if (starts_owning) ++group.owners;
    if (starts_owning && group.owners == 1) announce(trap::kGroupCreated, group);
    pending_.mlids.insert(group.mlid());
    pending_.changed = true;
    return held;
}

void Groups::leave(Group& group, Guid guid, unsigned states) {
    Member& held = group.members.at(guid);
    const bool was_owner = held.state & join_state::kOwning;
    held.state &= ~states;
    const bool stops_owning = was_owner && !(held.state & join_state::kOwning);
    if (stops_owning) --group.owners;
    if (stops_owning && group.owners == 0) announce(trap::kGroupDeleted, group);
    // Otherwise a host could use up another's share by staying in the groups that the other has made and left.
    if (MlidUse& use = by_mlid_.at(group.mlid()); stops_owning && use.payer != 0 && use.payer == held.requester)
        charge(use, next_payer(use));
    if (held.state == 0) {
        forget(group.mgid(), guid, held);
        group.members.erase(guid);
    }
    pending_.mlids.insert(group.mlid());
    pending_.changed = true;
    remove_if_unused(group);
}

void Groups::note_moved(Guid port) {
    if (!by_port_.contains(port)) return;
    for (const auto& [mgid, guid] : by_port_.at(port)) pending_.mlids.insert(groups_.at(mgid).mlid());
    pending_.changed = true;
}

void Groups::remove_if_unused(Group& group) {
    if (group.is_configured || group.owners > 0) return;
    const Gid mgid = group.mgid();
    const Lid mlid = group.mlid();
    for (const auto& [guid, member] : group.members) forget(mgid, guid, member);
    MlidUse& use = by_mlid_.at(mlid);
    use.groups.erase(mgid);
    if (use.groups.empty()) {
        charge(use, 0);
        by_mlid_.erase(mlid);
        lowest_free_ = std::min(lowest_free_, mlid);
    }
    groups_.erase(mgid);
    pending_.mlids.insert(mlid);
    pending_.changed = true;
}

void Groups::charge_inherited_mlids() {
    for (auto& [mlid, use] : by_mlid_)
        if (use.payer == 0) charge(use, next_payer(use));
}

void Groups::charge(MlidUse& use, Guid payer) {
    count_down(charged_, use.payer);
    use.payer = payer;
    count_up(charged_, payer);
}

/// Of the first few that keep the MLID in use, the one that has the fewest.
Guid Groups::next_payer(const MlidUse& use) const {
    constexpr std::size_t kEnoughCandidates = 16;
    std::vector<Guid> candidates;
    for (const Gid& mgid : use.groups) {
        const Group& group = groups_.at(mgid);
        if (group.is_configured) return 0;
        for (const auto& [guid, member] : group.members) {
            if ((member.state & join_state::kOwning) && member.requester != 0) candidates.push_back(member.requester);
            if (candidates.size() >= kEnoughCandidates) break;
        }
        if (candidates.size() >= kEnoughCandidates) break;
    }
    if (candidates.empty()) return 0;
    return std::ranges::min(candidates, {}, [this](Guid port) { return mlids_charged_to(port); });
}

void Groups::forget(const Gid& mgid, Guid guid, const Member& member) {
    count_down(requested_, member.requester);
    by_port_[member.port].erase({mgid, guid});
    if (by_port_[member.port].empty()) by_port_.erase(member.port);
}

void Groups::announce(unsigned trap_number, const Group& group) {
    pending_.events.push_back(
        {trap_number, group.mgid(), {static_cast<std::uint16_t>(group[member_record::kPKey] | kFullMember)}});
}

}  // namespace weft::sa
