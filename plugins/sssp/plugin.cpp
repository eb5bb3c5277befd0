#include "plugins/sssp/sssp.hpp"

namespace weft::routing {
namespace {

void route(const Graph& graph, const Options& options, const Previous& /*previous*/, Result& result) {
    route_sssp(rank_any_graph(graph, options), options, result);
}

}  // namespace
}  // namespace weft::routing

WEFT_ENGINE("sssp", weft::routing::route)
