// Up*/down* for any connected fabric: by levels on a tree, and otherwise from one central root.
#include "routing/graph/balancer.hpp"
#include "routing/graph/distances.hpp"
#include "routing/graph/tree_shape.hpp"
#include "routing/graph/up_down.hpp"

namespace weft::routing {
namespace {

void route(const Graph& graph, const Options& options, const Previous& /*previous*/, Result& result) {
    const TreeShape shape = find_tree_shape(graph, options);
    const bool by_levels = shape.roots_given || shape.objection.empty();
    const UpDown paths(by_levels ? shape.orientation : orient_from_root(graph, find_centre(graph)));
    route_balanced(graph, options, paths.rule(), result);
    paths.describe(by_levels ? shape.description : "not a tree; ranked from the most central switch", result);
}

}  // namespace
}  // namespace weft::routing

WEFT_ENGINE("updn", weft::routing::route)
