// Minimal routes on a dragonfly: to a switch with a cable to the destination's group, across it, and to the
// destination.
#pragma once

#include "routing/algo/dragonfly/groups.hpp"
#include "routing/sdk/engine_api.hpp"

namespace weft::routing {

/// Returns false, with `result` untouched, if the routes could have a credit loop for lack of cables or VLs.
bool route_dragonfly(const Graph& graph, const DragonflyGroups& groups, const Options& options, Result& result);

/// Names a link with too few VLs for minimal routes, or is empty.
std::string lack_of_vls(const Graph& graph, const DragonflyGroups& groups);

/// For any damage: on the same VLs, with each detour checked as it is found.
void route_damaged_dragonfly(const Graph& graph, const DragonflyGroups& groups, Result& result);

}  // namespace weft::routing
