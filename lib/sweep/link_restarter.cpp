#include "sweep/link_restarter.hpp"

#include "plan/port_plan.hpp"

namespace weft {
namespace {

bool must_restart(const Fabric& fabric, const PortPlan& plan, PortRef ref) {
    const Port& port = fabric[ref];
    if (!port.peer || port.written.port_info == plan.fingerprint(ref) || port.state() <= PortState::init) return false;
    const Attribute wanted = plan.wanted(ref);
    return wanted[IB_PORT_NEIGHBOR_MTU_F] != port.info[IB_PORT_NEIGHBOR_MTU_F] ||
           wanted[IB_PORT_OPER_VLS_F] != port.info[IB_PORT_OPER_VLS_F];
}

}  // namespace

Task restart_links(Writer& writer, std::vector<PortRef>& taken_down) {
    const Fabric& fabric = writer.fabric();
    const PortPlan plan(fabric, writer.plan());
    const auto distance = [&](PortRef port) { return std::pair{target_of(fabric, port).route.hops(), port}; };
    // The farthest go first, so that no Set has to cross a link that is already down.
    std::map<std::size_t, std::set<PortRef>, std::greater<>> by_distance;
    for (NodeId node = 0; node < fabric.nodes.size(); ++node) {
        for (const PortRef port : writer.sound_ports(node)) {
            if (!must_restart(fabric, plan, port)) continue;
            const auto [hops, near] = std::min(distance(port), distance(fabric[port].peer));
            if (writer.is_sound(near) && writer.is_sound(fabric[near].peer)) by_distance[hops].insert(near);
        }
    }
    for (const auto& [hops, ports] : by_distance) {
        for (const PortRef port : ports)
            writer.set(port, SmpAttribute::port_info, fabric.port_info_modifier(port),
                       port_info_for_set(fabric[port].info, PortState::down),
                       [&taken_down, port](const Attribute&) { taken_down.push_back(port); });
        co_await writer.done();
    }
    if (!taken_down.empty())
        writer.context().log(Level::warning,
                             "disruptive change: restarted links to change their MTU or VLs; {} in all, "
                             "among them {}",
                             taken_down.size(), fabric.name(taken_down.front()));
}

}  // namespace weft
