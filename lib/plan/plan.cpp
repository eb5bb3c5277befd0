#include "plan/plan.hpp"

namespace weft {

std::vector<NodeId> Plan::nodes_to_set(const Fabric& fabric) const {
    if (moves_only_routes) return {};
    if (!changed_nodes) return fabric.node_ids();
    std::vector<NodeId> nodes;
    for (const Guid guid : *changed_nodes) nodes.push_back(fabric.find(guid));
    std::ranges::sort(nodes);
    return nodes;
}

}  // namespace weft
