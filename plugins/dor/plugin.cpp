// Dimension order: on one VL for meshes and hypercubes, and with datelines on tori.
#include "routing/graph/grid_discovery.hpp"
#include "routing/graph/grid_placement.hpp"
#include "routing/graph/grid_routing.hpp"

namespace weft::routing {
namespace {

constexpr unsigned kLongestRingWithoutDateline = 4;
constexpr std::uint64_t kNoSettings = 0;

void route(const Graph& graph, const Options& /*options*/, const Previous& previous, Result& result) {
    std::optional<Layout> layout = recall_layout(graph, previous, kNoSettings);
    if (!layout) layout = discover_layout(graph);
    route_grid_plainly(graph, *layout, kLongestRingWithoutDateline, result);
    remember_layout(graph, *layout, kNoSettings, result);
}

}  // namespace
}  // namespace weft::routing

WEFT_ENGINE("dor", weft::routing::route)
