// Finds a grid's shape and coordinates from its cables alone.
#pragma once

#include "routing/algo/grid/grid.hpp"

namespace weft::routing {

/// Throws if the fabric is no grid. A ring of 4 is cabled like 2x2, and is found as that.
/// Origin, directions and the order of dimensions follow from the lowest GUID and its neighbours.
Layout discover_layout(const Graph& graph);

/// Joins dimensions of radix 2 in pairs into rings of 4, which can lose a link.
Layout fold_into_rings(const Graph& graph, const Layout& layout);

}  // namespace weft::routing
