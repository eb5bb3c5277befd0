#include "plugins/sssp/sssp.hpp"

#include "routing/algo/tree/up_down.hpp"
#include "routing/sdk/balancer.hpp"

namespace weft::routing {

void route_sssp(const TreeShape& shape, const Options& options, Result& result) {
    const Graph& graph = shape.orientation.graph();
    const NextHopRule rule = [&](SwitchId target) { return shortest_hops(graph, target); };
    route_balanced(graph, options, rule, result);
    result.set_multicast_tree(UpDown(shape.orientation).multicast());
    result.explain("balanced over all shortest paths");
}

}  // namespace weft::routing
