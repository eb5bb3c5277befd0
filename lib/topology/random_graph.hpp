// Seeded choices that come out the same on every machine.
#pragma once

#include "topology/builder.hpp"

namespace weft {

using Edge = std::pair<unsigned, unsigned>;

/// A connected graph without parallel edges, in which every vertex has `degree` neighbours.
/// Needs 2 <= degree < vertices, and an even product of the two.
std::vector<Edge> random_regular_graph(unsigned vertices, unsigned degree, unsigned seed);

/// Removes `count` cables between switches without splitting the fabric, or throws if it has too few to spare.
void cut_cables(FabricBuilder& builder, unsigned count, unsigned seed);

}  // namespace weft
