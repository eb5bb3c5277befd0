// Shortest paths, balanced host by host, then put into layers. If the VLs are too few, a switch's hosts share routes.
#include "routing/algo/layered/layered_paths.hpp"
#include "routing/sdk/balancer.hpp"

namespace weft::routing {
namespace {

void route(const Graph& graph, const Options& options, const Previous& previous, Result& result) {
    const LaneRange lanes{0, common_vls(graph)};
    if (previous.memo().empty()) {
        route_balanced(
            graph, options, [&](SwitchId target) { return shortest_hops(graph, target); }, result);
        share_host_routes(graph, result);
    } else {
        route_shortest(graph, {.tree_per_host = true, .balanced = true, .spread_lids = true}, previous, result);
    }
    if (!assign_layers(graph, lanes, previous, "one tree of shortest paths per host", result))
        route_switches_in_layers(graph, lanes, previous, result);
}

}  // namespace
}  // namespace weft::routing

WEFT_ENGINE("dfsssp", weft::routing::route)
