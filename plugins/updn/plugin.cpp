// Up*/down* for any connected fabric: by levels on a tree, and otherwise from one central root.
#include "routing/graph/balancer.hpp"
#include "routing/graph/distances.hpp"
#include "routing/graph/tree_shape.hpp"
#include "routing/graph/up_down.hpp"

namespace weft::routing {
namespace {

void route(const Graph& graph, const Options& options, const Previous& /*previous*/, Result& result) {
    const auto fill = [&](const NextHopRule& rule) { route_balanced(graph, options, rule, result); };
    const TreeShape shape = find_tree_shape(graph, options);
    if (shape.roots_given || shape.objection.empty())
        return route_up_down(shape.orientation, shape.description, fill, result);
    const SwitchId centre = find_centre(graph);
    route_up_down(orient_from_roots(graph, std::span(&centre, 1)), "not a tree; ranked from the most central switch",
                  fill, result);
}

}  // namespace
}  // namespace weft::routing

WEFT_ENGINE("updn", weft::routing::route)
