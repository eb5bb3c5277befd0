#include "routing/algo/layered/tree_flows.hpp"

namespace weft::routing {

/// A switch passes its flows on once it has those of all its children.
void TreeFlows::count(const Graph& graph, const InTree& tree) {
    order.clear();
    flows = graph.hosts();
    children_.assign(tree.size(), 0);
    for (const LinkId link : tree)
        if (link != WEFT_NONE) ++children_[graph.to(link)];
    for (const SwitchId start : graph.switch_ids()) {
        for (SwitchId at = start; children_[at] == 0 && tree[at] != WEFT_NONE; at = graph.to(tree[at])) {
            children_[at] = WEFT_NONE;
            order.push_back(at);
            flows[graph.to(tree[at])] += flows[at];
            --children_[graph.to(tree[at])];
        }
    }
}

std::vector<std::int64_t> count_link_loads(const Graph& graph, const Result& routes) {
    std::vector<std::int64_t> loads(graph.links.size());
    InTree tree;
    TreeFlows traffic;
    for (const weft_endpoint& to : graph.endpoints) {
        if (!is_host(to)) continue;
        routes.get_routes(to, tree);
        traffic.count(graph, tree);
        for (const SwitchId id : traffic.order) loads[tree[id]] += traffic.flows[id];
    }
    return loads;
}

float worst_weighted_load(const Graph& graph, std::span<const std::int64_t> loads) {
    float worst = 0;
    for (const LinkId link : graph.link_ids())
        worst = std::max(worst, static_cast<float>(loads[link]) * graph.slowness(link));
    return worst;
}

}  // namespace weft::routing
