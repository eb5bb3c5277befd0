#pragma once

#include "routing/model/tables.hpp"

namespace weft {

/// False for a network that is so compact that no route could be longer than a path may be. It is quick.
bool may_have_long_routes(const routing::Tables& tables);

/// A sentence about the host pairs whose routes are too long for the SA to give them a path. Empty if there are none.
std::string describe_long_routes(const routing::Tables& tables);

}  // namespace weft
