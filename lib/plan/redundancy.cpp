#include "plan/redundancy.hpp"

#include "model/reachability.hpp"

namespace weft {
namespace {

/// In order.
std::vector<PortRef> hosts_reached(const Fabric& fabric, const std::set<Place>& gone) {
    const auto is_gone = [&](PortRef port) {
        return gone.contains(fabric.place(port)) || gone.contains({fabric[port.node].guid, 0});
    };
    const auto has_cable = [&](PortRef port) {
        return fabric[port].peer && !is_gone(port) && !is_gone(fabric[port].peer);
    };
    if (fabric.local.number != 0 && !has_cable(fabric.local)) return {};
    const std::vector<std::uint32_t> distances = distances_from(fabric, first_hop(fabric), has_cable);
    std::vector<PortRef> hosts;
    for (const PortRef port : fabric.end_ports()) {
        if (!has_cable(port) || fabric.is_aggregation_node(port)) continue;
        const PortRef peer = fabric[port].peer;
        const bool is_on_reached_switch = fabric[peer.node].is_switch() && distances[peer.node] != kUnreachable;
        if (is_on_reached_switch || peer == fabric.local) hosts.push_back(port);
    }
    return hosts;
}

}  // namespace

std::vector<PortRef> hosts_cut_off(const Fabric& fabric, const std::set<Place>& drained,
                                   const std::vector<Place>& more) {
    std::set<Place> all = drained;
    all.insert(more.begin(), more.end());
    std::vector<PortRef> lost;
    std::ranges::set_difference(hosts_reached(fabric, drained), hosts_reached(fabric, all), std::back_inserter(lost));
    return lost;
}

std::vector<Place> places_of(const Fabric& fabric, PortRef port) {
    std::vector<Place> places{fabric.place(port)};
    if (const PortRef peer = fabric[port].peer) places.push_back(fabric.place(peer));
    return places;
}

}  // namespace weft
