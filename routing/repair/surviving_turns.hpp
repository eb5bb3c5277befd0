// The turns that routes after a change have to respect, found by following all routes.
#pragma once

#include "routing/proof/broadcast.hpp"
#include "routing/repair/change.hpp"

namespace weft::repair {

/// Those of unicast and of the multicast tree, so that new routes leave room for the tree. From the evidence of mended
/// tables, they include some that are no longer used.
proof::DependencyGraph dependencies_with_multicast(const routing::Tables& tables);

/// Of the cables of the multicast tree of `tables` that lie between hosts.
std::vector<proof::Dependency> tree_turns(const routing::Graph& graph, const routing::Tables& tables, unsigned sl);

/// Of the routes that `change` has left whole, and of the remains of the multicast tree. `inherited` has all but LFTs.
proof::DependencyGraph surviving_turns(const routing::Tables& previous, const Change& change,
                                       routing::Tables inherited);

/// Completes the multicast tree of `inherited`, and makes it an escape path: the result has all its turns on every SL
/// in use, and of the `surviving` ones those that still fit. Any route can then fall back to the tree.
proof::DependencyGraph turns_with_escape(const routing::Tables& previous, const Change& change,
                                         const proof::DependencyGraph& surviving, routing::Tables& inherited);

}  // namespace weft::repair
