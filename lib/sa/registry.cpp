// How the registry follows the subnet and the configuration.
#include "sa/registry.hpp"

#include "model/virtual_ports.hpp"
#include "policy/partitions.hpp"
#include "sa/partitioning.hpp"

namespace weft::sa {
namespace {

MemberRecord configured_values(const View& view, const policy::Group& group) {
    using namespace member_record;
    MemberRecord values{};
    kMgid.write(values, group.mgid);
    kQKey.write(values, group.qkey);
    kMtu.write_exactly(values, group.mtu);
    kTrafficClass.write(values, group.traffic_class);
    kPKey.write(values, group.pkey);
    kRate.write_exactly(values, group.rate <= view.newest_rate_code()
                                    ? group.rate
                                    : rate_code(rate_code_mbps(group.rate), view.newest_rate_code()));
    kLifetime.write_exactly(values, view.settings->subnet_timeout);
    kSl.write(values, view.snapshot->tables()->multicast_sl(group.sl));
    kFlowLabel.write(values, group.flow_label);
    kScope.write(values, group.scope);
    return values;
}

void announce_port(RegistryChanges& pending, unsigned trap_number, const View& view, const EndPort& port) {
    const auto keys = keys_in(port.pkeys);
    pending.events.push_back({trap_number, view.gid(port.guid), {keys.begin(), keys.end()}});
    // The manager logs these itself.
    if (port.virtual_port) return;
    // Scripts know these words from OpenSM's log.
    const EventKind kind = trap_number == trap::kInService ? event::kPortAdded : event::kPortRemoved;
    pending.notes.push_back(
        {kind.about(port.guid),
         fmt::format("{} port with GUID:{:#018x} LID range [{},{}] of node: {}",
                     trap_number == trap::kInService ? "Discovered new" : "Removed", port.guid, port.lids.first,
                     port.lids.first + port.lids.count - 1, view.fabric()[port.physical.node].name())});
}

Guid carrier_of(const View& view, const EndPort& port) { return view.fabric()[port.physical].guid; }

/// A virtual port on another host, or at another LID, is news to those who have a path to it.
bool is_same_place(const View& before, const EndPort& port, const View& view, const EndPort& next) {
    if (!port.virtual_port && !next.virtual_port) return true;
    return port.lids == next.lids && carrier_of(before, port) == carrier_of(view, next);
}

bool may_carry(const View& view, Guid carrier, Guid virtual_port) {
    const PortRef physical = view.snapshot->by_guid(carrier);
    if (!physical || !view.fabric()[physical].virtualization || view.is_unchecked) return is_unread(view, carrier);
    const Virtualization& listed = *view.fabric()[physical].virtualization;
    const auto runs_unserved = [&](const VirtualPort& port) {
        return port.guid == virtual_port && port.state == PortState::active;
    };
    return std::ranges::count(listed.ports, virtual_port, &VirtualPort::guid) > 0 ||
           std::ranges::any_of(listed.waiting, runs_unserved);
}

}  // namespace

bool is_unread(const View& view, Guid port) {
    const EndPort* found = view.end_ports().by_guid(port);
    if (!view.settings->runs_virtual_ports() || !is_in_service(*view.snapshot, found)) return false;
    if (found->physical.number == 0) return false;
    const auto& listed = view.fabric()[found->physical].virtualization;
    return view.is_unchecked || !listed ||
           std::ranges::count(listed->waiting, PortState::active, &VirtualPort::state) > 0;
}

bool is_in_service(const Snapshot& snapshot, const EndPort* port) {
    if (!port || port->lids.first == 0) return false;
    if (port->virtual_port && port->virtual_port->state != PortState::active) return false;
    return port->physical.number == 0 || snapshot.fabric()[port->physical].state() == PortState::active;
}

std::string why_cannot_join(const View& view, const EndPort& port, const Group& group) {
    const Fabric& fabric = view.fabric();
    const std::string_view where = group.mgid().is_ip() || group.is_configured ? " in the partition's definition" : "";
    if (own_key(port.pkeys, group[member_record::kPKey]) == 0)
        return fmt::format("the port is not in partition {:#06x}", partition_of(group[member_record::kPKey]));
    const unsigned mtu = usable_mtu(fabric[port.physical]);
    if (mtu < group[member_record::kMtu.value])
        return fmt::format("the port's MTU is {} bytes and the group's {}: set mtu={}{}", mtu_bytes(mtu),
                           mtu_bytes(group[member_record::kMtu.value]), mtu, where);
    const unsigned mbps = fabric.rate(port.physical).mbps();
    const unsigned needed = rate_code_mbps(group[member_record::kRate.value]);
    if (mbps < needed)
        return fmt::format(
            "the port's link runs at {:g} Gb/s ({}) and the group at {:g} Gb/s: mend the link, or set rate={}{}",
            mbps / 1000.0, fabric.rate(port.physical).text(), needed / 1000.0, rate_code(mbps), where);
    return {};
}

void Registry::follow(const View& before, const View& view, Time now) {
    std::set<Guid> lost;
    std::vector<Guid> changed;
    for (const EndPort& port : before.end_ports().all()) {
        const EndPort* next = view.end_ports().by_guid(port.guid);
        const bool was_in_service = is_in_service(*before.snapshot, &port);
        // A host whose link has bounced registers again by itself.
        const bool has_left = was_in_service && !is_in_service(*view.snapshot, next);
        const bool has_moved = next && !is_same_place(before, port, view, *next);
        if (has_left || (has_moved && was_in_service)) announce_port(pending, trap::kOutOfService, before, port);
        if (next && !has_left && !port.virtual_port == !next->virtual_port) {
            if (has_moved) groups.note_moved(port.guid);
            if (has_moved || port.pkeys != next->pkeys) changed.push_back(port.guid);
        } else if (!port.virtual_port) {
            drop_port(port.guid, *view.settings);
        } else if (!next && (!was_in_service || is_unread(view, carrier_of(before, port)))) {
            // One that was starting may be Active by now, if the answer to that Set was lost.
            awaited_[port.guid] = {now + kAwaitFor, carrier_of(before, port)};
        } else {
            lost.insert(port.guid);
        }
    }
    drop_virtual_ports(lost);
    for (const EndPort& port : view.end_ports().all()) {
        const EndPort* earlier = before.end_ports().by_guid(port.guid);
        const bool was_there = is_in_service(*before.snapshot, earlier) && is_same_place(before, *earlier, view, port);
        if (!was_there && is_in_service(*view.snapshot, &port)) announce_port(pending, trap::kInService, view, port);
    }
    drop_aliases_of_real_ports(*view.snapshot);
    configure_groups(view);
    take_up_awaited(view);
    for (const Guid port : changed) drop_ineligible_members(view, port);
}

/// One that is found running keeps what it had. Any other starts afresh.
void Registry::take_up_awaited(const View& view) {
    std::set<Guid> lost;
    std::erase_if(awaited_, [&](const auto& entry) {
        const auto& [guid, awaited] = entry;
        const EndPort* port = view.end_ports().by_guid(guid);
        if (port && port->virtual_port && is_in_service(*view.snapshot, port)) {
            groups.note_moved(guid);
            drop_ineligible_members(view, guid);
        } else if (port && !port->virtual_port) {
            leave_groups(guid);
        } else if (port || (awaited.carrier != 0 && !may_carry(view, awaited.carrier, guid))) {
            lost.insert(guid);
        } else {
            return false;
        }
        return true;
    });
    drop_virtual_ports(lost);
}

void Registry::drop_overdue(Time now) {
    std::set<Guid> lost;
    std::erase_if(awaited_, [&](const auto& entry) {
        const auto& [guid, awaited] = entry;
        if (now < awaited.until) return false;
        leave_groups(guid);
        if (awaited.carrier != 0) lost.insert(guid);
        return true;
    });
    drop_virtual_ports(lost);
}

std::vector<Attachment> Registry::attachments(const View& view, Lid mlid) const {
    std::vector<Attachment> members = groups.attachments(mlid);
    if (!view.end_ports().has_virtual_ports() && awaited_.empty()) return members;
    std::unordered_map<Guid, std::size_t> places;
    std::vector<Attachment> result;
    for (const Attachment& member : members) {
        const EndPort* port = view.end_ports().by_guid(member.port);
        const auto awaited = port ? awaited_.end() : awaited_.find(member.port);
        const Guid carrier = port ? carrier_of(view, *port) : awaited != awaited_.end() ? awaited->second.carrier : 0;
        if (carrier == 0) continue;
        const auto [place, is_new] = places.try_emplace(carrier, result.size());
        if (is_new) result.push_back({carrier});
        result[place->second].receives |= member.receives;
    }
    return result;
}

void Registry::leave_groups(Guid port) {
    while (groups.memberships_of(port) > 0) {
        const auto [mgid, guid] = *groups.by_port().at(port).begin();
        groups.leave(*groups.find(mgid), guid, ~0U);
    }
}

/// The next machine to have the GUID must inherit nothing, whatever `drop_event_subscriptions` says.
void Registry::drop_virtual_ports(const std::set<Guid>& ports) {
    for (const Guid port : ports) {
        leave_groups(port);
        pending.changed |= subscriptions.by_port.erase(port) > 0;
    }
    pending.changed |= services.remove_all_of(ports);
}

void Registry::drop_port(Guid port, const Settings& settings) {
    leave_groups(port);
    while (aliases_->all().contains(port)) set_alias(port, aliases_->all().at(port).size() - 1, 0);
    if (settings.drop_event_subscriptions) pending.changed |= subscriptions.by_port.erase(port) > 0;
}

/// A host that has taken the GUID of an absent port must not keep that port's place in its groups.
void Registry::drop_aliases_of_real_ports(const Snapshot& snapshot) {
    std::vector<std::pair<Guid, unsigned>> taken;
    for (const auto& [port, slots] : aliases_->all())
        for (unsigned slot = 1; slot < slots.size(); ++slot)
            if (slots[slot] != 0 && snapshot.end_port_table().by_guid(slots[slot])) taken.emplace_back(port, slot);
    for (const auto& [port, slot] : taken) set_alias(port, slot, 0);
}

void Registry::drop_ineligible_members(const View& view, Guid port) {
    const EndPort* member = view.end_ports().by_guid(port);
    if (groups.memberships_of(port) == 0 || !member || !member->pkeys) return;
    for (const auto& [mgid, guid] : Groups::Memberships(groups.by_port().at(port)))
        if (Group* group = groups.find(mgid); group && !why_cannot_join(view, *member, *group).empty())
            groups.leave(*group, guid, ~0U);
}

void Registry::configure_groups(const View& view) {
    std::set<Gid> configured;
    std::set<Gid> changed;
    // The default partition's broadcast group is known by the first MLID.
    std::vector<const policy::Partition*> partitions;
    for (const policy::Partition& partition : view.settings->partitions->all) {
        const bool is_default = &partition == view.settings->partitions->find(kDefaultPKey);
        partitions.insert(is_default ? partitions.begin() : partitions.end(), &partition);
    }
    for (const policy::Partition* partition : partitions) {
        for (const policy::Group& wanted : partition->groups) {
            if (view.settings->disable_multicast || !configured.insert(wanted.mgid).second) continue;
            MemberRecord values = configured_values(view, wanted);
            Group* group = groups.find(wanted.mgid);
            const Lid mlid = group ? group->mlid() : groups.free_mlid(0, view.snapshot->mlid_capacity());
            if (mlid == 0) {
                pending.warnings.push_back(
                    fmt::format("no MLID is left for the configured group {}", wanted.mgid.text()));
                continue;
            }
            member_record::kMlid.write(values, mlid);
            if (!group) group = &groups.create(values, 0);
            group->is_configured = true;
            if (change_values(*group, values)) changed.insert(wanted.mgid);
        }
    }
    std::vector<Gid> others;
    for (const auto& [mgid, group] : groups.all())
        if (!configured.contains(mgid)) others.push_back(mgid);
    for (const Gid& mgid : others) adjust_unconfigured(view, *groups.find(mgid), changed);
}

/// `changed` are the configured groups that have new values.
void Registry::adjust_unconfigured(const View& view, Group& group, const std::set<Gid>& changed) {
    using namespace member_record;
    group.is_configured = false;
    MemberRecord values = group.values;
    // Hosts join the other IP groups of a partition with the values of its broadcast group.
    const Gid broadcast = Gid::broadcast(group.mgid().pkey(), group.mgid().scope());
    if (group.mgid().is_ip() && changed.contains(broadcast))
        for (const Component& field : {kMtu.value, kRate.value, kQKey, kSl, kTrafficClass, kFlowLabel})
            field.write(values, (*groups.find(broadcast))[field]);
    kSl.write(values, view.snapshot->tables()->multicast_sl(kSl.read(values)));
    change_values(group, values);
    groups.remove_if_unused(group);
}

/// Members learn a group's values only from the answer to a join.
bool Registry::change_values(Group& group, const MemberRecord& values) {
    MemberRecord known = std::exchange(group.values, values);
    member_record::kLifetime.write_exactly(known, group[member_record::kLifetime.value]);
    if (known == values) return false;
    pending.changed = true;
    for (const auto& [guid, member] : group.members) pending.must_rejoin.insert(member.port);
    if (!group.members.empty() && group.is_configured)
        pending.warnings.push_back(
            fmt::format("the values of group {} have changed; asking its {} members to join again", group.mgid().text(),
                        group.members.size()));
    return true;
}

void Registry::set_alias(Guid port, unsigned slot, Guid alias) {
    const Guid former = aliases_->at(port, slot);
    if (former == alias) return;
    if (awaited_.erase(alias) > 0) leave_groups(alias);
    if (former != 0 && groups.memberships_of(port) > 0)
        for (const auto& [mgid, guid] : Groups::Memberships(groups.by_port().at(port)))
            if (guid == former) groups.leave(*groups.find(mgid), guid, ~0U);
    if (aliases_.use_count() > 1) aliases_ = std::make_shared<Aliases>(*aliases_);
    aliases_->set(port, slot, alias);
    pending.new_aliases.insert(port);
    pending.changed = true;
}

Guid Registry::generate_alias(const View& view) {
    constexpr Guid kOpenFabricsOui = 0x001405;
    const Guid base = kOpenFabricsOui << 40 | Guid{view.settings->sm_assigned_guid} << 32;
    ++generated_aliases_;
    while (aliases_->find(view.end_ports(), base | generated_aliases_)) ++generated_aliases_;
    return base | generated_aliases_;
}

}  // namespace weft::sa
