#include "sweep/routes.hpp"

namespace weft {

std::vector<bool> update_routes(Fabric& fabric) {
    std::vector<bool> reached(fabric.nodes.size());
    if (!fabric.local) return reached;
    std::vector<NodeId> queue{fabric.local.node};
    reached[fabric.local.node] = true;
    for (std::size_t next = 0; next < queue.size(); ++next) {
        const Node& node = fabric[queue[next]];
        for (unsigned number = 1; number <= node.port_count() && node.route.can_grow(); ++number) {
            const PortRef peer = node.ports[number].peer;
            if (!peer || reached[peer.node] || (!node.is_switch() && number != fabric.local.number)) continue;
            reached[peer.node] = true;
            if (!fabric[peer.node].is_switch()) continue;
            fabric[peer.node].route = node.route.then(number);
            queue.push_back(peer.node);
        }
    }
    return reached;
}

Target target_of(const Fabric& fabric, PortRef port) {
    const Node& node = fabric[port.node];
    const PortRef peer = fabric[port].peer;
    const std::uint64_t key = fabric[fabric.end_port_of(port)].m_key;
    if (node.is_switch() || port == fabric.local || !peer || !fabric[peer.node].route.can_grow())
        return {node.route, node.guid, key};
    return {fabric[peer.node].route.then(peer.number), node.guid, key};
}

std::optional<Target> target_behind(const Fabric& fabric, PortRef port, std::uint64_t m_key) {
    const Node& node = fabric[port.node];
    if (!node.route.can_grow()) return std::nullopt;
    const PortRef peer = fabric[port].peer;
    // Unknown neighbours share a window, since several cables may lead to the same one.
    return Target{node.route.then(port.number), peer ? fabric[peer.node].guid : ~node.guid, m_key, true};
}

std::vector<PortRef> ports_towards(const Fabric& fabric, NodeId node) {
    std::vector<PortRef> ports;
    NodeId at = fabric.local.node;
    for (const std::uint8_t number : fabric[node].route.ports()) {
        if (at == kNoNode || number > fabric[at].port_count()) break;
        ports.push_back({at, number});
        at = fabric[ports.back()].peer.node;
    }
    return ports;
}

}  // namespace weft
