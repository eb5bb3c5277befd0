// Shortest paths for routing in layers. The fewer different paths two switches have, the fewer layers they need.
#pragma once

#include "routing/algo/layered/layers.hpp"

namespace weft::routing {

struct PathStyle {
    /// Otherwise the hosts of a switch share one tree of routes.
    bool tree_per_host = false;
    /// Otherwise each switch takes its lowest port, which on a regularly cabled grid is dimension order.
    bool balanced = false;
    /// Otherwise all LIDs of a port take the same path.
    bool spread_lids = false;
};

/// Routes every LID on shortest paths. Entries of `previous` that are still on one stay.
void route_shortest(const Graph& graph, PathStyle style, const Previous& previous, Result& result);

/// Gives the management LIDs of each switch the routes of its first host, so that they add no turns.
void share_host_routes(const Graph& graph, Result& result);

/// Routes with one tree per switch, in the best style that fits the lanes. Returns whether any does.
bool try_switches_in_layers(const Graph& graph, LaneRange lanes, const Previous& previous, Result& result);
/// The same, but throws if none does.
void route_switches_in_layers(const Graph& graph, LaneRange lanes, const Previous& previous, Result& result);

}  // namespace weft::routing
