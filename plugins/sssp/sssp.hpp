// All shortest paths, balanced on end-to-end load. Nothing here prevents a credit loop: the proof decides.
#pragma once

#include "routing/algo/tree/tree_shape.hpp"

namespace weft::routing {

/// `shape` is only for the multicast tree.
void route_sssp(const TreeShape& shape, const Options& options, Result& result);

}  // namespace weft::routing
