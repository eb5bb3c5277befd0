#pragma once

#include "routing/sdk/engine_api.hpp"
#include "routing/sdk/orientation.hpp"

namespace weft::routing {

/// A spanning tree that descends wherever it can, so that multicast takes no turn that is forbidden to unicast.
/// Its root is the switch at or above `hub` that has the most hosts below it. To the switches that are not below the
/// root it climbs from `hub`, since forbidden turns in one place seldom close a cycle.
InTree multicast_tree(const Orientation& orientation, SwitchId hub);

}  // namespace weft::routing
