// Tori, meshes and hypercubes on SL 0, whole or damaged.
#pragma once

#include "plugins/auto/contest.hpp"
#include "routing/algo/grid/grid.hpp"

namespace weft::routing {

/// As last time if that still fits, so that no fault changes the order of dimensions. Nothing if it is no grid.
std::optional<Layout> find_grid(const Graph& graph, const Previous& previous);

/// `others` are the routings for any graph. Whichever is chosen, a torus has the same SL2VL maps.
void route_any_grid(const Graph& graph, const Options& options, const Layout& layout,
                    const std::vector<Candidate>& others, Result& result);

}  // namespace weft::routing
