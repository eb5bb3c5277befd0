#include "plugins/nue/nue.hpp"
#include "routing/graph/layers.hpp"

namespace weft::routing {
namespace {

unsigned most_vls(const Options& options) { return vl_option(options, "nue_max_num_vls", 1); }

void check(const Options& options) { most_vls(options); }

void route(const Graph& graph, const Options& options, const Previous& /*previous*/, Result& result) {
    route_nue(graph, most_vls(options), result);
}

}  // namespace
}  // namespace weft::routing

WEFT_ENGINE("nue", weft::routing::route, weft::routing::check)
