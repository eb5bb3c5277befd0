// Changes to plain routings that leave every working route where it is.
//
// Broken routes are found backwards from the lost links, and `Rerouter` gives each a path whose turns close no cycle.
// The results have yet to be proved, and their multicast trees to be completed.
#pragma once

#include "routing/model/tables.hpp"
#include "routing/proof/wiring.hpp"

namespace weft::repair {

/// The plain, proved tables `previous` without what was lost in `change`, which brings no new paths. LIDs that have
/// arrived take their routes from `fresh`, which may be null if there are none. Throws an Error if it finds no way.
routing::Tables repair_routes(const routing::Tables& previous, const proof::Renumbering& change,
                              const routing::Tables* fresh);

/// Fills in what tables from a running fabric lack. Rows may be null or of any length. Throws an Error that says why
/// the tables are not worth keeping.
routing::Tables complete(const std::shared_ptr<const routing::Network>& network, std::vector<routing::Row> held_lfts);

}  // namespace weft::repair
