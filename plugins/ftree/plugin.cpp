#include "plugins/ftree/fat_tree.hpp"

namespace weft::routing {
namespace {

void route(const Graph& graph, const Options& options, const Previous& /*previous*/, Result& result) {
    const TreeShape shape = find_tree_shape(graph, options);
    if (!shape.objection.empty()) fail("not a tree: {}", shape.objection);
    route_fat_tree(shape, options, result);
}

}  // namespace
}  // namespace weft::routing

WEFT_ENGINE("ftree", weft::routing::route)
