// A fault as a rule only takes choices away, and what is left of proved choices needs no new proof.
#pragma once

#include <optional>

#include "routing/proof/group_traffic.hpp"

namespace weft::proof {

/// The traffic of the groups of `tables`, whose static routes have been proved, from the evidence of `previous` and the
/// LIDs that have new choices. It includes turns that are no longer taken. Nothing where that does not apply or pay.
std::optional<GroupTraffic> changed_group_traffic(const routing::Tables& tables, const routing::Tables& previous);

}  // namespace weft::proof
