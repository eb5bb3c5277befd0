#include "plan/found_partitions.hpp"

#include "base/text.hpp"
#include "fabric/hosts.hpp"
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
    if (!evidence) return {};
    return fabric[end_port].pkeys ? without_revoked(*fabric[end_port].pkeys, *evidence) : *evidence;
}

bool is_restricted(const Fabric& fabric, PortRef port, const policy::Steering& orders) {
    const PKeyTable evidence = best_evidence(fabric, port);
    if (!evidence) return false;
    return std::ranges::any_of(memberships_in(*evidence), [&](const auto& entry) {
        const auto& [pkey, membership] = entry;
        const auto order = orders.partitions.find(pkey);
        if (pkey != policy::kDefaultPartition)
            return order == orders.partitions.end() && !orders.has_revoked(fabric[port].guid, pkey);
        const bool is_ordered = order != orders.partitions.end() && order->second.members.contains(fabric[port].guid);
        return membership == policy::Membership::limited && !is_ordered;
    });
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

bool shows_partitions(const Fabric& fabric, const std::vector<PortRef>& ports, const policy::Steering& orders) {
    if (ports.empty()) return false;
    std::set<std::string> machines;
    const HostNames names(fabric);
    for (const PortRef port : ports) {
        if (!is_restricted(fabric, port, orders)) continue;
        const std::string host = port.number == 0 ? "" : names.full(fabric[port.node]);
        machines.insert(host.empty() ? guid_text(fabric[port.node].guid) : host);
    }
    return machines.size() > 1;
}

policy::Partitions adopt_partitions(const policy::Partitions* earlier, const Fabric& fabric,
                                    const std::vector<PortRef>& running, const std::vector<PortRef>& idle,
                                    const std::vector<policy::Group>& groups, const policy::Steering& orders) {
    std::map<std::uint16_t, policy::Partition> by_key;
    if (earlier)
        for (const policy::Partition& partition : earlier->all) by_key.emplace(partition.pkey, partition);
    const auto members_of = [&](std::uint16_t pkey) -> std::vector<policy::Member>& {
        if (!by_key.contains(pkey)) by_key.emplace(pkey, found_partition(pkey, groups));
        return by_key.at(pkey).members;
    };
    for (const PortRef port : running) {
        const PKeys keys = usable_keys(fabric, port);
        Memberships memberships = memberships_in(keys);
        memberships.emplace(policy::kDefaultPartition, policy::Membership::limited);
        for (const auto& [pkey, membership] : memberships) {
            const auto order = orders.partitions.find(pkey);
            if (order != orders.partitions.end() && order->second.fate == policy::PartitionEdit::Fate::added) continue;
            if (pkey != policy::kDefaultPartition && orders.has_revoked(fabric[port].guid, pkey)) continue;
            const bool leads = pkey != policy::kDefaultPartition && pkey == policy::partition_of(pkey_at(keys, 0));
            members_of(pkey).push_back({policy::Member::Kind::port, fabric[port].guid, membership, leads});
        }
    }
    std::vector<policy::Member>& everybody = members_of(policy::kDefaultPartition);
    for (const PortRef port : idle) everybody.push_back({policy::Member::Kind::port, fabric[port].guid});

    policy::Partitions result{.is_adopted = true};
    for (auto& [pkey, partition] : by_key) result.all.push_back(std::move(partition));
    return result;
}

}  // namespace weft
