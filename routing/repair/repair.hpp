// Changes to routings that leave every working route where it is.
//
// Broken routes are found backwards from the lost links, and `Rerouter` gives each a path whose turns close no cycle.
// What returns takes its home routes back. No path SL and no VL map changes. The results have yet to be proved, and
// their multicast trees to be completed.
#pragma once

#include "routing/proof/dependency_graph.hpp"
#include "routing/repair/change.hpp"

namespace weft::repair {

struct Means {
    /// An engine's routing with the same VL maps, for a network that has all of ours. What has never been seen takes
    /// its routes from there. Without it, which only plain tables allow, it is routed by load.
    const routing::Tables* advice = nullptr;
    /// Restores only the routes that are safe together with the detours.
    bool is_cautious = false;
};

/// The proved tables `previous` after `change`. Throws an Error if it finds no way.
routing::Tables repair_routes(const routing::Tables& previous, const Change& change, const Means& means);

/// Fills in what tables from a running fabric lack. Their rows may be null or of any length. Throws an Error that says
/// why the tables are not worth keeping.
routing::Tables complete(routing::Tables held);

/// Those of unicast and of the multicast tree, so that new routes leave room for the tree.
proof::DependencyGraph dependencies_with_multicast(const routing::Tables& tables);

}  // namespace weft::repair
