#include "plugins/nue/nue.hpp"
#include "routing/algo/layered/layered_paths.hpp"

namespace weft::routing {
namespace {

unsigned most_vls(const Options& options) { return vl_option(options, "nue_max_num_vls", 1); }

void check(const Options& options) { most_vls(options); }

void route(const Graph& graph, const Options& options, const Previous& previous, Result& result) {
    const LaneRange lanes = lanes_up_to(graph, most_vls(options));
    // With enough VLs no path needs a detour.
    if (lanes.count == 1 || !try_switches_in_layers(graph, lanes, previous, result))
        route_nue(graph, lanes.count, result);
}

}  // namespace
}  // namespace weft::routing

WEFT_ENGINE("nue", weft::routing::route, weft::routing::check)
