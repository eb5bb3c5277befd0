#include "plugins/minhop/minhop.hpp"

#include "routing/algo/tree/up_down.hpp"
#include "routing/sdk/balancer.hpp"

namespace weft::routing {
namespace {

NextHops safest_shortest_hops(const Graph& graph, const UpDown& up_down, SwitchId target) {
    const NextHops shortest = shortest_hops(graph, target);
    const NextHops safe = up_down.hops_to(target);
    NextHops hops(graph, target);
    for (const SwitchId id : shortest.order())
        hops.add(id, safe.distance(id) == shortest.distance(id) ? safe.from(id) : shortest.from(id));
    return hops;
}

}  // namespace

void route_minhop(const TreeShape& shape, const Options& options, Result& result) {
    const Graph& graph = shape.orientation.graph();
    const UpDown up_down(shape.orientation);
    const NextHopRule rule = [&](SwitchId target) { return safest_shortest_hops(graph, up_down, target); };
    route_balanced(graph, options, rule, result);
    result.set_multicast_tree(up_down.multicast());
    result.explain("shortest paths, up and then down where that is as short");
}

}  // namespace weft::routing
