// What the daemon would program, from its own planner.
#pragma once

#include "model/snapshot.hpp"
#include "offline/site.hpp"

namespace weft {

/// As a manager that starts now: it keeps the site's tables if there are any. Throws an Error if an engine cannot be
/// loaded.
Plan plan_site(const Site& site);

/// Pulls these cables, and drops what the manager can then no longer reach. If its own are gone it moves to the switch
/// with the most cables, as a standby would take over.
Delta pull_cables(Fabric& fabric, const std::vector<PortRef>& ports);

/// The plan that follows `before` once these cables are gone. With `other_settings`, a reload and a reroute follow.
Plan predict(const Site& site, const Plan& before, const std::vector<PortRef>& cables,
             const std::optional<Settings>& other_settings = {});

/// The subnet once its switches hold `tables`, which may be null.
Snapshot programmed(Fabric fabric, const std::shared_ptr<const routing::Tables>& tables);

}  // namespace weft
