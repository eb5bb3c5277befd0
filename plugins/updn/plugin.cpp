// Up*/down* for any connected fabric: by levels on a tree, and otherwise from one central root.
#include "routing/algo/tree/tree_shape.hpp"
#include "routing/algo/tree/up_down.hpp"
#include "routing/sdk/balancer.hpp"
#include "routing/sdk/hints.hpp"

namespace weft::routing {
namespace {

void route(const Graph& graph, const Options& options, const Previous& /*previous*/, Result& result) {
    const TreeShape shape = rank_any_graph(graph, options);
    const UpDown paths(follow_ids(options, shape.orientation));
    route_balanced(graph, options, paths.rule(), result);
    paths.describe(shape.description, result);
}

}  // namespace
}  // namespace weft::routing

WEFT_ENGINE("updn", weft::routing::route)
