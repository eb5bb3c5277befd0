#pragma once

#include "routing/graph/engine_api.hpp"
#include "routing/graph/orientation.hpp"

namespace weft::routing {

/// A spanning tree from the switch that has the most hosts below it. It descends to every switch that it can, so
/// that multicast takes no turn that is forbidden to unicast.
InTree multicast_tree(const Orientation& orientation);

}  // namespace weft::routing
