#include "plan/found_partitions.hpp"

#include "base/text.hpp"
#include "model/hosts.hpp"
#include "model/virtual_ports.hpp"
#include "plan/pkey_plan.hpp"

namespace weft {
namespace {

using Memberships = std::map<std::uint16_t, policy::Membership>;

Memberships memberships_in(const PKeys& table) {
    Memberships result;
    for (const std::uint16_t key : table) {
        if (key == 0) continue;
        const auto membership = key & kFullMember ? policy::Membership::full : policy::Membership::limited;
        policy::Membership& known = result.emplace(policy::partition_of(key), membership).first->second;
        if (known != membership) known = policy::Membership::both;
    }
    return result;
}

PortRef enforcing_port(const Fabric& fabric, PortRef end_port) {
    const PortRef peer = fabric[end_port].peer;
    return peer && enforces_partitions(fabric, peer) ? peer : PortRef{};
}

/// The table that a host cannot have written, if there is one. Null if nothing could be read.
PKeyTable best_evidence(const Fabric& fabric, PortRef end_port) {
    const PortRef guard = enforcing_port(fabric, end_port);
    return guard ? fabric[guard].pkeys : fabric[end_port].pkeys;
}

/// The port's own table, without the rights that its switch port denies it.
PKeys usable_keys(const Fabric& fabric, PortRef end_port) {
    const PKeyTable evidence = best_evidence(fabric, end_port);
    return fabric[end_port].pkeys ? without_revoked(*fabric[end_port].pkeys, *evidence) : *evidence;
}

/// The same for each virtual port that runs there, by GUID.
std::vector<std::pair<Guid, PKeys>> usable_keys_of_guests(const Fabric& fabric, PortRef end_port) {
    std::vector<std::pair<Guid, PKeys>> guests;
    const PortRef guard = enforcing_port(fabric, end_port);
    if (!fabric[end_port].virtualization || (guard && !fabric[guard].pkeys)) return guests;
    for (const VirtualPort& port : fabric[end_port].virtualization->all())
        if (port.state == PortState::active && port.pkeys && port.guid != 0)
            guests.emplace_back(port.guid, guard ? without_revoked(*port.pkeys, *fabric[guard].pkeys) : *port.pkeys);
    return guests;
}

/// The partitions that restrict a port: any but the default one, and that one if the port is a limited member.
std::vector<std::uint16_t> restrictions_in(const PKeys& table, Guid guid, const policy::Steering& orders) {
    std::vector<std::uint16_t> pkeys;
    for (const auto& [pkey, membership] : memberships_in(table)) {
        const auto order = orders.partitions.find(pkey);
        const bool has_order = order != orders.partitions.end();
        const bool is_explained =
            pkey == policy::kDefaultPartition
                ? membership != policy::Membership::limited || (has_order && order->second.members.contains(guid))
                : has_order || orders.has_revoked(guid, pkey);
        if (!is_explained) pkeys.push_back(pkey);
    }
    return pkeys;
}

/// With those of its virtual ports.
std::vector<std::uint16_t> restrictions(const Fabric& fabric, PortRef port, const policy::Steering& orders) {
    const PKeyTable evidence = best_evidence(fabric, port);
    if (!evidence) return {};
    std::vector<std::uint16_t> pkeys = restrictions_in(*evidence, fabric[port].guid, orders);
    for (const auto& [guid, keys] : usable_keys_of_guests(fabric, port))
        std::ranges::copy(restrictions_in(keys, guid, orders), std::back_inserter(pkeys));
    return pkeys;
}

/// Those of `carriers` that `earlier` does not name. A GUID that two ports claim gets the keys of neither.
std::vector<std::pair<Guid, PKeys>> new_guests(const policy::Partitions* earlier, const Fabric& fabric,
                                               const std::vector<PortRef>& carriers) {
    std::vector<std::pair<Guid, PKeys>> guests;
    for (const PortRef port : carriers)
        std::ranges::move(usable_keys_of_guests(fabric, port), std::back_inserter(guests));
    if (guests.empty()) return guests;
    std::map<Guid, unsigned> claims;
    for (const Guid guid : earlier ? earlier->named_ports() : std::set<Guid>{}) ++claims[guid];
    for (const PortRef port : fabric.end_ports()) {
        ++claims[fabric[port].guid];
        if (fabric[port].virtualization)
            for (const VirtualPort& guest : fabric[port].virtualization->all())
                claims[guest.guid] += guest.state == PortState::active ? 1 : 0;
    }
    std::erase_if(guests, [&](const auto& guest) { return claims[guest.first] > 1; });
    return guests;
}

std::size_t count_machines(const Fabric& fabric, const std::vector<PortRef>& ports) {
    if (ports.size() < 2) return ports.size();
    const HostNames names(fabric);
    std::set<std::string> machines;
    for (const PortRef port : ports) {
        const std::string host = port.number == 0 ? "" : names.full(fabric[port.node]);
        machines.insert(host.empty() ? guid_text(fabric[port.node].guid) : host);
    }
    return machines.size();
}

policy::Partition found_partition(std::uint16_t pkey, const std::vector<policy::Group>& groups) {
    const std::uint16_t full = pkey | kFullMember;
    policy::Partition partition{pkey == policy::kDefaultPartition ? "Default" : fmt::format("adopted-{:#06x}", pkey),
                                pkey};
    for (const policy::Group& group : groups)
        if (group.pkey == full) partition.groups.push_back(group);
    if (partition.groups.empty()) partition.groups.push_back({Gid::broadcast(full), full});
    partition.sl = partition.groups.front().sl;
    return partition;
}

}  // namespace

std::vector<PortRef> enforcing_ports(const Fabric& fabric, const std::vector<PortRef>& end_ports) {
    std::vector<PortRef> guards;
    for (const PortRef port : end_ports)
        if (const PortRef guard = enforcing_port(fabric, port)) guards.push_back(guard);
    return guards;
}

bool has_evidence(const Fabric& fabric, PortRef end_port) { return best_evidence(fabric, end_port) != nullptr; }

bool is_restricted(const Fabric& fabric, PortRef end_port, const policy::Steering& orders) {
    return !restrictions(fabric, end_port, orders).empty();
}

bool shows_partitions(const Fabric& fabric, const std::vector<PortRef>& ports, const policy::Steering& orders) {
    std::vector<PortRef> restricted = ports;
    std::erase_if(restricted, [&](PortRef port) { return !is_restricted(fabric, port, orders); });
    return count_machines(fabric, restricted) > 1;
}

bool still_show_partitions(const Fabric& fabric, const std::vector<PortRef>& hosts, const policy::Steering& orders) {
    std::map<std::uint16_t, std::vector<PortRef>> holders;
    for (const PortRef host : hosts)
        for (const std::uint16_t pkey : restrictions(fabric, host, orders)) holders[pkey].push_back(host);
    return std::ranges::any_of(holders, [&](const auto& entry) {
        const auto& [pkey, ports] = entry;
        const bool is_telling = pkey != policy::kDefaultPartition || ports.size() + 1 >= hosts.size();
        return is_telling && count_machines(fabric, ports) > 1;
    });
}

policy::Partitions limited_to(policy::Partitions found, const policy::Partitions& ceiling) {
    for (policy::Partition& partition : found.all) {
        std::map<Guid, policy::Membership> allowed;
        if (const policy::Partition* earlier = ceiling.find(partition.pkey))
            for (const policy::Member& member : earlier->members) allowed[member.guid] = member.membership;
        if (partition.pkey != policy::kDefaultPartition)
            std::erase_if(partition.members, [&](const auto& member) { return !allowed.contains(member.guid); });
        for (policy::Member& member : partition.members)
            if (!allowed.contains(member.guid) || allowed.at(member.guid) == policy::Membership::limited)
                member.membership = policy::Membership::limited;
    }
    std::erase_if(found.all, [](const policy::Partition& partition) { return partition.members.empty(); });
    return found;
}

policy::Partitions adopt_partitions(const policy::Partitions* earlier, const Fabric& fabric,
                                    const std::vector<PortRef>& running, const std::vector<PortRef>& idle,
                                    const std::vector<policy::Group>& groups, const policy::Steering& orders,
                                    const std::vector<PortRef>& carriers) {
    std::map<std::uint16_t, policy::Partition> by_key;
    if (earlier)
        for (const policy::Partition& partition : earlier->all) by_key.emplace(partition.pkey, partition);
    const auto members_of = [&](std::uint16_t pkey) -> std::vector<policy::Member>& {
        if (!by_key.contains(pkey)) by_key.emplace(pkey, found_partition(pkey, groups));
        return by_key.at(pkey).members;
    };
    std::vector<std::pair<Guid, PKeys>> holders;
    for (const PortRef port : running)
        if (has_evidence(fabric, port)) holders.emplace_back(fabric[port].guid, usable_keys(fabric, port));
    std::ranges::move(new_guests(earlier, fabric, carriers), std::back_inserter(holders));
    for (const auto& [guid, keys] : holders) {
        Memberships memberships = memberships_in(keys);
        memberships.emplace(policy::kDefaultPartition, policy::Membership::limited);
        for (const auto& [pkey, membership] : memberships) {
            const auto order = orders.partitions.find(pkey);
            if (order != orders.partitions.end() && order->second.fate == policy::PartitionEdit::Fate::added) continue;
            if (pkey != policy::kDefaultPartition && orders.has_revoked(guid, pkey)) continue;
            const bool leads = pkey != policy::kDefaultPartition && pkey == policy::partition_of(pkey_at(keys, 0));
            members_of(pkey).push_back({policy::Member::Kind::port, guid, membership, leads});
        }
    }
    std::vector<policy::Member>& everybody = members_of(policy::kDefaultPartition);
    for (const PortRef port : idle) everybody.push_back({policy::Member::Kind::port, fabric[port].guid});

    policy::Partitions result{.is_adopted = true};
    for (auto& [pkey, partition] : by_key) result.all.push_back(std::move(partition));
    return result;
}

}  // namespace weft
