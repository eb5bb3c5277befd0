#pragma once

#include "routing/proof/traffic.hpp"

namespace weft::proof {

/// The traffic of plain `tables`, from the evidence of plain `previous` and the routes that differ. No switch may be
/// new, and hosts may come or go only if none is lost. The dependencies include those of routes that have moved away,
/// and a fault is not described.
Traffic changed_traffic(const routing::Tables& tables, const routing::Tables& previous, const Renumbering& change);

}  // namespace weft::proof
