// Shortest paths. Where one of them climbs and then descends it is preferred, which avoids most credit loops on trees
// and meshes. The proof decides whether it has avoided all.
#pragma once

#include "routing/algo/tree/tree_shape.hpp"

namespace weft::routing {

void route_minhop(const TreeShape& shape, const Options& options, Result& result);

}  // namespace weft::routing
