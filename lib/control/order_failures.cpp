#include "control/order_failures.hpp"

#include "control/orders.hpp"
#include "control/partition_failures.hpp"
#include "mad/adaptive.hpp"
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
            if (is_drained) continue;
            const Node& node = fabric[end];
            if (!node.likely_lft())
                return {fmt::format("the LFT of {} cannot be read, and may still use it", node.name())};
            if (node.ar_info && ar_info::is_on(*node.ar_info) && !node.groups)
                return {fmt::format("the groups of {} are not known, and may still have it", node.name())};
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

}  // namespace

std::vector<std::string> find_failures(const Order& order, const Status& status, Json& result) {
    if (!status.snapshot) return {fmt::format("the subnet is not known yet ({})", status.summary)};
    switch (order.kind) {
        case Order::Kind::drain: return drain_failures(order, *status.snapshot, result);
        case Order::Kind::disable_port:
        case Order::Kind::enable_port: return port_failures(order, status.snapshot->fabric());
        case Order::Kind::edit_partition: return partition_failures(order, status);
        case Order::Kind::start_job:
        case Order::Kind::end_job: return job_failures(order, status, result);
        case Order::Kind::forget: return {};
        case Order::Kind::undrain: break;
    }
    if (status.subnet_up) return {};
    return {fmt::format("no new routes are in force ({})", status.summary)};
}

}  // namespace weft::control
