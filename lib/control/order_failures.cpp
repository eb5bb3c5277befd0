#include "control/order_failures.hpp"

#include "plan/pkey_plan.hpp"
#include "reports/link_reports.hpp"

namespace weft::control {
namespace {

using Failures = std::vector<std::string>;

Failures drain_failures(const Order& order, const Snapshot& snapshot, Json& result) {
    const PortRef port = snapshot.fabric().port_at(order.places.front());
    const std::size_t routes = port ? routes_over(snapshot, port) : 0;
    result["routes"] = routes;
    if (routes > 0) return {fmt::format("{} still carries {} routes", order.subject, routes)};
    if (!port) return {};
    const Fabric& fabric = snapshot.fabric();
    for (const PortRef own : port.number == 0 ? fabric.linked_ports(port.node) : std::vector{port}) {
        if (!fabric.is_trunk(own) || fabric[own].state() != PortState::active) continue;
        for (const NodeId end : {own.node, fabric[own].peer.node}) {
            const bool is_drained = port.number == 0 && end == port.node;
            if (!is_drained && !fabric[end].likely_lft())
                return {fmt::format("the LFT of {} cannot be read, and may still use it", fabric[end].name())};
        }
    }
    return {};
}

Failures port_failures(const Order& order, const Fabric& fabric) {
    const PortRef port = fabric.port_at(order.places.front());
    if (!port) return {fmt::format("{} is out of this manager's reach", order.subject)};
    const bool is_disabled = fabric[port].info[IB_PORT_PHYS_STATE_F] == physical::kDisabled;
    if (is_disabled == (order.kind == Order::Kind::disable_port)) return {};
    return {fmt::format("{} is still {}, as its switch has not taken the Set", fabric.name(port),
                        is_disabled ? "disabled" : "enabled")};
}

std::set<std::uint16_t> keys_in(const PKeys& table, std::uint16_t partition) {
    std::set<std::uint16_t> keys;
    for (const std::uint16_t key : table)
        if (policy::partition_of(key) == partition) keys.insert(key);
    return keys;
}

/// Empty if the port holds just these keys of the partition.
std::string pkey_failure(const Fabric& fabric, PortRef port, std::uint16_t partition,
                         const std::set<std::uint16_t>& wanted) {
    const Port& held = fabric[port];
    if (!held.pkeys || !held.written.pkeys_known)
        return fmt::format("{} does not take its P_Key table, and {} {:#06x}", fabric.name(port),
                           wanted.empty() ? "may still hold" : "may lack", partition);
    if (keys_in(*held.pkeys, partition) == wanted) return {};
    if (wanted.empty()) return fmt::format("{} still holds {:#06x}", fabric.name(port), partition);
    const bool is_full = std::ssize(*held.pkeys) - std::ranges::count(*held.pkeys, 0) >= pkey_slots(fabric, port);
    return fmt::format("{} lacks {:#06x}{}", fabric.name(port), *wanted.rbegin(),
                       is_full ? ", as its P_Key table is full" : "");
}

/// A port that is down gets its keys before its link is Active again, and so is no failure.
Failures partition_failures(const Order& order, const Status& status) {
    const Snapshot& snapshot = *status.snapshot;
    const Fabric& fabric = snapshot.fabric();
    const bool removes_all = order.edit.fate == policy::PartitionEdit::Fate::removed;
    const auto is_affected = [&](Guid guid) {
        return order.edit.members.contains(guid) || (removes_all && status.steering->has_revoked(guid, order.pkey));
    };
    PKeyPlan plan(fabric, *status.settings);
    Failures failures;
    for (const PortRef port : fabric.end_ports()) {
        const bool had_key = fabric[port].pkeys && !keys_in(*fabric[port].pkeys, order.pkey).empty();
        if (!is_affected(fabric[port].guid) && !(removes_all && had_key)) continue;
        const std::set<std::uint16_t> wanted = keys_in(plan.keys_of(port), order.pkey);
        failures.push_back(pkey_failure(fabric, port, order.pkey, wanted));
        const PortRef peer = fabric[port].peer;
        if (peer && enforces_partitions(fabric, peer))
            failures.push_back(pkey_failure(fabric, peer, order.pkey, wanted));
    }
    for (const auto& [guid, host] : *status.known_hosts) {
        const PortRef facing = is_affected(guid) && !snapshot.by_guid(guid) ? fabric.port_at(host.place) : PortRef{};
        if (facing && !fabric[facing].peer && fabric[facing].state() == PortState::active)
            failures.push_back(fmt::format("{} behind {} does not answer, and keeps its P_Key table",
                                           host.name.empty() ? guid_text(guid) : host.name, fabric.name(facing)));
    }
    std::erase(failures, "");
    return failures;
}

}  // namespace

std::vector<std::string> find_failures(const Order& order, const Status& status, Json& result) {
    if (!status.snapshot) return {fmt::format("the subnet is not known yet ({})", status.summary)};
    switch (order.kind) {
        case Order::Kind::drain: return drain_failures(order, *status.snapshot, result);
        case Order::Kind::disable_port:
        case Order::Kind::enable_port: return port_failures(order, status.snapshot->fabric());
        case Order::Kind::edit_partition: return partition_failures(order, status);
        case Order::Kind::undrain: break;
    }
    if (status.subnet_up) return {};
    return {fmt::format("no new routes are in force ({})", status.summary)};
}

}  // namespace weft::control
