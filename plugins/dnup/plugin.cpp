#include "plugins/dnup/dnup.hpp"

namespace weft::routing {
namespace {

void route(const Graph& graph, const Options& options, const Previous& /*previous*/, Result& result) {
    route_dnup(graph, options, result);
}

}  // namespace
}  // namespace weft::routing

WEFT_ENGINE("dnup", weft::routing::route)
