// Nue: cheapest paths that are found together with the proof that they have no credit loop. They need not be shortest.
#pragma once

#include "routing/algo/layered/lane_graph.hpp"
#include "routing/sdk/engine_api.hpp"

namespace weft::routing {

/// Routes any connected graph on at most `vls` VLs, or with 0 on all that every link has, and sets the multicast tree
/// and the explanation. With one VL it sets no SLs or maps. Management traffic has no credit loop either.
void route_nue(const Graph& graph, unsigned vls, Result& result);

/// The same on SL 0 alone, for maps that the caller sets. Returns the multicast tree.
InTree route_nue(const Graph& graph, const TurnLanes& lanes, Result& result);

}  // namespace weft::routing
