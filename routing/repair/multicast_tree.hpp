// Keeps the multicast tree spanning, and free of credit loops together with the unicast routes.
#pragma once

#include "routing/proof/dependency_graph.hpp"

namespace weft::repair {

/// By switch, the link towards the root, or WEFT_NONE.
using Parents = std::vector<routing::LinkId>;

/// The turns of a group of all hosts.
std::vector<proof::Dependency> broadcast_turns(const routing::Graph& graph, const Parents& tree);

struct MulticastTree {
    Parents parents;
    bool is_safe = false;
};

/// Tries the tree that keeps `remains`, rooted at `root`, unless that is WEFT_NONE; then trees of shortest paths from
/// `good_roots` and from the most central switches. If `unicast` allows none of them, gives the first.
MulticastTree choose_multicast_tree(proof::DependencyGraph& unicast, const Parents& remains, routing::SwitchId root,
                                    const std::vector<routing::SwitchId>& good_roots);

}  // namespace weft::repair
