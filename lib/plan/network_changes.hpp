// Comparing networks, and deriving one from another.
#pragma once

#include "plan/network_builder.hpp"

namespace weft {

/// Whether the network has the link at this place or, for port 0, the switch.
bool is_in(const routing::Network& network, Place place);

/// Names apart.
bool is_same(const routing::Network& a, const routing::Network& b);

/// What `build_network` would give once these cables, each named by either end, are gone. Null if that cuts off a
/// switch.
std::shared_ptr<const routing::Network> without_cables(const std::shared_ptr<const routing::Network>& network,
                                                       const std::vector<Place>& cables);

}  // namespace weft
