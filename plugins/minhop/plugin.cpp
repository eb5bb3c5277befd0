#include "plugins/minhop/minhop.hpp"

namespace weft::routing {
namespace {

void route(const Graph& graph, const Options& options, const Previous& /*previous*/, Result& result) {
    route_minhop(rank_any_graph(graph, options), options, result);
}

}  // namespace
}  // namespace weft::routing

WEFT_ENGINE("minhop", weft::routing::route)
