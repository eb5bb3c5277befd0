// Fat-trees as they are built. Each compute host gets a main path to a root, which all traffic to it joins. On a
// regular tree that is optimal and final; on any other it is where the balancer starts.
#pragma once

#include "routing/algo/tree/tree_shape.hpp"

namespace weft::routing {

void route_fat_tree(const TreeShape& shape, const Options& options, Result& result);

}  // namespace weft::routing
