// Minimal routes on a dragonfly: to a switch with a cable to the destination's group, across it, and to the
// destination.
#pragma once

#include "plugins/dragonfly/groups.hpp"
#include "routing/graph/engine_api.hpp"

namespace weft::routing {

/// Throws an Error, with `result` untouched, if the routes could have a credit loop.
void route_dragonfly(const Graph& graph, const Groups& groups, const Options& options, Result& result);

}  // namespace weft::routing
