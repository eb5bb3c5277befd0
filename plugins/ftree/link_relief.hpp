// Lowers the worst link load of a routed tree, with work in proportion to the overload and not to the tables.
//
// It starts from an overloaded link, finds in the tables the switches whose traffic crosses it, and points some of
// them at another neighbour. The new path passes the same levels as the old one, so it is as short and as legal.
#pragma once

#include "routing/algo/tree/tree_levels.hpp"
#include "routing/sdk/destinations.hpp"
#include "routing/sdk/link_loads.hpp"

namespace weft::routing {

/// Moves routes to the first LIDs of `hosts`, the last of them first. All routes between hosts must climb and then
/// descend, and `loads` must be theirs.
void relieve_links(const TreeLevels& tree, const Destinations& hosts, LinkLoads& loads, Result& result);

}  // namespace weft::routing
