// A lower bound for the worst link load: no routing that connects all hosts gets below it, on any number of VLs.
//
// The pairs that a cut separates share its links, and the hops of all shortest paths share all links. The best routing
// may well lie above the bound, since only some cuts are tried, and credit loops are ignored.
#pragma once

#include "routing/graph/graph.hpp"

namespace weft::routing {

/// In host pairs, with all links counting alike. The effort is bounded by the fabric's size, not by a clock.
std::uint64_t least_worst_load(const Graph& graph);

/// Summed over the shortest paths of all host pairs.
std::uint64_t fewest_hops_between_hosts(const Graph& graph);

}  // namespace weft::routing
