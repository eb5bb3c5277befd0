#include "routing/graph/multicast.hpp"

#include <algorithm>

namespace weft::routing {

InTree multicast_tree(const Orientation& orientation) {
    const Graph& graph = orientation.graph();
    const auto hosts_below = orientation.hosts_below();
    const SwitchId root = std::ranges::max(orientation.top_down(), {}, [&](SwitchId id) { return hosts_below[id]; });
    InTree tree(graph.switches.size(), WEFT_NONE);
    std::vector<SwitchId> joined{root};
    const auto join = [&](Hop hop) {
        if (hop.to == root || tree[hop.to] != WEFT_NONE) return;
        tree[hop.to] = graph.links[hop.link].reverse;
        joined.push_back(hop.to);
    };
    // Climbing is the last resort, and is done from as few switches as possible: each such place risks a cycle.
    for (std::size_t descended = 0, climbed = 0; climbed < joined.size(); ++climbed) {
        for (; descended < joined.size(); ++descended)
            for (const Hop hop : orientation.down(joined[descended])) join(hop);
        for (const Hop hop : orientation.up(joined[climbed])) join(hop);
    }
    return tree;
}

}  // namespace weft::routing
