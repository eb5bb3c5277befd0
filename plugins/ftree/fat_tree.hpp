// Fat-trees as they are built. One that lacks no cable is routed by position, and any other by load.
#pragma once

#include "routing/algo/tree/tree_shape.hpp"

namespace weft::routing {

void route_fat_tree(const TreeShape& shape, const Options& options, Result& result);

}  // namespace weft::routing
