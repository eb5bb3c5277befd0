#include "plan/redundancy.hpp"

namespace weft {
namespace {

std::set<PortRef> hosts_reached(const Fabric& fabric, const std::set<Place>& gone) {
    const auto is_gone = [&](PortRef port) {
        return gone.contains(fabric.place(port)) || gone.contains({fabric[port.node].guid, 0});
    };
    std::set<PortRef> hosts;
    std::vector<bool> seen(fabric.nodes.size());
    std::vector<PortRef> exits =
        fabric.local.number == 0 ? fabric.linked_ports(fabric.local.node) : std::vector{fabric.local};
    while (!exits.empty()) {
        const PortRef exit = exits.back();
        const PortRef peer = fabric[exit].peer;
        exits.pop_back();
        if (!peer || is_gone(exit) || is_gone(peer) || seen[peer.node]) continue;
        if (fabric[peer.node].is_switch()) {
            seen[peer.node] = true;
            std::ranges::copy(fabric.linked_ports(peer.node), std::back_inserter(exits));
        } else if (!fabric.is_aggregation_node(peer)) {
            hosts.insert(peer);
        }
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
