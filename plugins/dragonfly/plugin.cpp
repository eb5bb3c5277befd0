#include "plugins/dragonfly/dragonfly.hpp"

namespace weft::routing {
namespace {

void route(const Graph& graph, const Options& options, const Previous& /*previous*/, Result& result) {
    const auto groups = find_groups(graph);
    if (!groups) fail("not a dragonfly: found no full meshes or two-level trees that are cabled to each other");
    if (route_dragonfly(graph, *groups, options, result)) return;
    if (const std::string objection = lack_of_vls(graph, *groups); !objection.empty()) throw Error(objection);
    route_damaged_dragonfly(graph, *groups, result);
}

}  // namespace
}  // namespace weft::routing

WEFT_ENGINE("dragonfly", weft::routing::route)
