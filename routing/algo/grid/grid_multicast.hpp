// The tree that all multicast groups on a grid follow.
#pragma once

#include "routing/algo/grid/grid_dependencies.hpp"

namespace weft::routing {

/// Grows from a central switch, one dimension after the other, and crosses the dateline of no intact ring.
/// Safe together with the unicast paths as long as no switch is missing.
InTree grid_multicast_tree(const Grid& grid);

/// Tries several such trees, and throws if each closes a credit loop with `unicast`.
InTree find_safe_multicast_tree(const Grid& grid, const GridDependencies& unicast);

}  // namespace weft::routing
