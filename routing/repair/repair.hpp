// Changes to routings that leave every working route where it is.
//
// Broken routes are found backwards from the lost links, and `Rerouter` gives each a path whose turns close no cycle.
// What returns takes its home routes back. No path SL and no VL map changes. The results have yet to be proved, and
// their multicast trees to be completed.
#pragma once

#include "routing/repair/change.hpp"

namespace weft::repair {

enum class Effort {
    /// New routes respect all turns in the evidence, and home routes are left to the proof.
    quick,
    /// The same, but then the detours that remain give way where they do not fit the home routes.
    home_first,
    /// All routes are followed to find the turns that are still used, and home routes must fit those too.
    exact,
    /// The same, but routes that work give way to an escape path for those that do not.
    with_escape,
};

/// The proved tables `previous` after `change`. Throws an Error if it finds no way.
/// `advice` is an engine's routing with the same VL maps, for a network that has all of ours. What has never been seen
/// takes its routes from there. If it is null, which only plain tables allow, that is routed by load.
/// `is_adaptive` says that the result is to get groups: see parallel_links.hpp.
routing::Tables repair_routes(const routing::Tables& previous, const Change& change, const routing::Tables* advice,
                              Effort effort, bool is_adaptive);

/// Fills in what tables from a running fabric lack. Their rows may be null or of any length. Throws an Error that says
/// why the tables are not worth keeping.
routing::Tables complete(routing::Tables held);

}  // namespace weft::repair
