#pragma once

#include "plan/network_builder.hpp"

namespace weft {

/// The hosts that the manager reaches without `drained`, and would lose without `more` as well. Port 0 stands for
/// a whole switch.
std::vector<PortRef> hosts_cut_off(const Fabric& fabric, const std::set<Place>& drained,
                                   const std::vector<Place>& more);

/// Both ends of a cable, or the one port that has none, or port 0 of a switch.
std::vector<Place> places_of(const Fabric& fabric, PortRef port);

}  // namespace weft
