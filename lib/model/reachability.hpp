// Which nodes the cables lead to, whatever the routing.
#pragma once

#include "model/fabric.hpp"

namespace weft {

constexpr std::uint32_t kUnreachable = ~std::uint32_t{0};

/// The manager's own switch, or the node at the far end of its cable. kNoNode if it has no cable.
inline NodeId first_hop(const Fabric& fabric) {
    return fabric.local.number == 0 ? fabric.local.node : fabric[fabric.local].peer.node;
}

/// By node, the fewest cables from `start`, which may be kNoNode. Only switches pass traffic on, and only by the ports
/// for which `may_leave_by(PortRef)` is true. It is asked only about ports that have a cable.
template <typename Filter>
std::vector<std::uint32_t> distances_from(const Fabric& fabric, NodeId start, Filter may_leave_by) {
    std::vector<std::uint32_t> distances(fabric.nodes.size(), kUnreachable);
    if (start == kNoNode) return distances;
    distances[start] = 0;
    std::vector<NodeId> queue{start};
    for (std::size_t next = 0; next < queue.size(); ++next) {
        const NodeId at = queue[next];
        if (!fabric[at].is_switch()) continue;
        for (unsigned number = 1; number <= fabric[at].port_count(); ++number) {
            const PortRef port{at, static_cast<std::uint8_t>(number)};
            const PortRef peer = fabric[port].peer;
            if (!peer || distances[peer.node] != kUnreachable || !may_leave_by(port)) continue;
            distances[peer.node] = distances[at] + 1;
            queue.push_back(peer.node);
        }
    }
    return distances;
}

}  // namespace weft
