#include "access/directed_routes.hpp"

#include <queue>

namespace weft {
namespace {

/// A way into a node. Of equal costs the one that was found first wins.
struct Approach {
    std::uint64_t cost;
    std::size_t number;
    PortRef via;
    auto operator<=>(const Approach&) const = default;
};

}  // namespace

std::vector<bool> update_routes(Fabric& fabric, const PathCosts& costs) {
    std::vector<bool> reached(fabric.nodes.size());
    if (!fabric.local) return reached;
    const auto extra_cost = [&](PortRef port) {
        const auto found = costs.find(fabric.place(port));
        return found == costs.end() ? 0 : found->second;
    };
    std::priority_queue<Approach, std::vector<Approach>, std::greater<>> approaches;
    std::vector<std::uint64_t> cheapest(fabric.nodes.size(), UINT64_MAX);
    std::size_t count = 0;
    const auto enter = [&](NodeId id, std::uint64_t cost) {
        reached[id] = true;
        const Node& node = fabric[id];
        for (unsigned number = 1; number <= node.port_count() && node.route.can_grow(); ++number) {
            const PortRef via{id, static_cast<std::uint8_t>(number)};
            const PortRef peer = fabric[via].peer;
            if (!peer || reached[peer.node] || (!node.is_switch() && via != fabric.local)) continue;
            reached[peer.node] = !fabric[peer.node].is_switch();
            if (reached[peer.node] || cost + 1 >= cheapest[peer.node]) continue;
            const std::uint64_t total = cost + 1 + extra_cost({id, 0}) + extra_cost(via) + extra_cost(peer);
            if (total < cheapest[peer.node]) approaches.push({cheapest[peer.node] = total, count++, via});
        }
    };
    for (enter(fabric.local.node, 0); !approaches.empty();) {
        const Approach best = approaches.top();
        approaches.pop();
        const NodeId id = fabric[best.via].peer.node;
        if (reached[id]) continue;
        fabric[id].route = fabric[best.via.node].route.then(best.via.number);
        // No detour may put a device beyond the longest directed route.
        if (!fabric[id].route.can_grow() && !costs.empty()) return update_routes(fabric);
        enter(id, best.cost);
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

bool carries_directed_route(const Fabric& fabric, PortRef port) {
    return std::ranges::any_of(std::array{port, fabric[port].peer}, [&](PortRef exit) {
        const Route& here = fabric[exit.node].route;
        return here.can_grow() && here.then(exit.number) == fabric[fabric[exit].peer.node].route;
    });
}

}  // namespace weft
