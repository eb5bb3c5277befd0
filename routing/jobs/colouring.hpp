// Paths for flows in a tree that share no link.
//
// The flows between the switches of one level are the edges of a bipartite multigraph, and the uplinks that lead into
// one plane are a colour. König's theorem gives a colouring if no switch has more flows than uplinks, and swapping two
// colours along a path finds it. The flows then meet the same problem one level up.
//
// A later flow needs a colour that is free at both its ends. So the same swaps then move flows to lower colours, which
// leaves the high ones free on all switches alike.
#pragma once

#include "routing/algo/tree/tree_levels.hpp"
#include "routing/jobs/job.hpp"

namespace weft::routing {

struct TreeFlow {
    SwitchId from = 0;
    SwitchId to = 0;
    /// It keeps this path where it can. If that is empty it takes low colours, to leave paths for later flows.
    Links wish;
};

/// By flow, and empty for one that is left without. That can happen only where cables are missing or too few, where
/// links are `taken`, or where the ends are on different levels.
std::vector<Links> disjoint_paths(const TreeLevels& tree, std::span<const TreeFlow> flows,
                                  const std::vector<bool>& taken);

}  // namespace weft::routing
