// Lowers the worst link load of any safe routing on SL 0, with paths that need not be shortest.
//
// One switch at a time sends its traffic for one host to another neighbour, if that takes it off a busy link, lowers
// the sum of a high power of all loads, and closes no credit loop. So the routing is complete and safe after each step.
#pragma once

#include "routing/algo/layered/lane_graph.hpp"
#include "routing/sdk/engine_api.hpp"

namespace weft::routing {

/// Moves routes to the first LIDs of hosts until the worst weighted load is near `goal`, or falls no further. Routes
/// to switches that were safe stay so. Does nothing if the routing is not safe on `lanes`, or the fabric is too large.
void detour_round_busy_links(const Graph& graph, const TurnLanes& lanes, const InTree& multicast, float goal,
                             Result& result);

}  // namespace weft::routing
