// All shortest paths, balanced on end-to-end load. Nothing here prevents a credit loop: the proof decides.
#include "routing/algo/tree/tree_shape.hpp"
#include "routing/algo/tree/up_down.hpp"
#include "routing/sdk/balancer.hpp"

namespace weft::routing {
namespace {

void route(const Graph& graph, const Options& options, const Previous& /*previous*/, Result& result) {
    const NextHopRule rule = [&](SwitchId target) { return shortest_hops(graph, target); };
    route_balanced(graph, options, rule, result);
    result.set_multicast_tree(UpDown(rank_any_graph(graph, options).orientation).multicast());
    result.explain("balanced over all shortest paths");
}

}  // namespace
}  // namespace weft::routing

WEFT_ENGINE("sssp", weft::routing::route)
