// Layered shortest paths: one tree of routes per switch, and each pair of switches in the first layer that it fits.
#include "routing/algo/layered/layered_paths.hpp"

namespace weft::routing {
namespace {

unsigned first_vl(const Options& options) { return vl_option(options, "lash_start_vl", 0); }

void check(const Options& options) { first_vl(options); }

void route(const Graph& graph, const Options& options, const Previous& previous, Result& result) {
    const unsigned first = first_vl(options);
    const unsigned vls = common_vls(graph);
    if (first >= vls) fail("lash_start_vl is {}, but the highest VL that every link has is {}", first, vls - 1);
    route_switches_in_layers(graph, {first, vls - first}, previous, result);
}

}  // namespace
}  // namespace weft::routing

WEFT_ENGINE("lash", weft::routing::route, weft::routing::check)
