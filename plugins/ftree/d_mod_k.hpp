// D-mod-k (Zahavi): at each level, the next digit of a LID's number picks the uplink. With hosts numbered in
// topological order, shifts on a full tree never collide.
//
// Where a missing cable rules that uplink out, the switches deal the LIDs round their other candidates. No entry
// depends on another LID's, so the leaves are routed to side by side.
#pragma once

#include "routing/algo/tree/tree_levels.hpp"
#include "routing/sdk/link_loads.hpp"

namespace weft::routing {

struct NumberedLid {
    const weft_endpoint* host;
    std::uint32_t lid;
    std::uint32_t number;
};

/// `rule` must allow the shortest descents of `tree`. The LIDs of one switch should follow each other.
void route_d_mod_k(const TreeLevels& tree, const NextHopRule& rule, std::span<const NumberedLid> lids, Result& result);
/// The same, and returns the load of the traffic from all hosts to `lids`.
LinkLoads route_d_mod_k_with_loads(const TreeLevels& tree, const NextHopRule& rule, std::span<const NumberedLid> lids,
                                   Result& result);

}  // namespace weft::routing
