// A tree that lacks no cable is routed by slot: a leaf's port that leads to no switch, whether or not a host is on it.
// So a host's routes do not depend on which others are on.
#pragma once

#include "routing/algo/tree/tree_levels.hpp"
#include "routing/sdk/engine_api.hpp"
#include "routing/sdk/orientation.hpp"

namespace weft::routing {

/// Routes all LIDs of the hosts. `order` has the switches of each subtree together.
void route_by_position(const TreeLevels& tree, const Orientation& orientation, std::span<const SwitchId> order,
                       Result& result);

}  // namespace weft::routing
