// The physical side of ports: going down, training, and coming up in Init.
#pragma once

#include "sim/world.hpp"

namespace weft::sim {

/// Takes both ends down, and abandons any training.
void drop_link(World& world, PortRef port);
/// Starts training if there is a cable and both ends are willing.
void train_link(World& world, PortRef port);
/// Puts one end in Init at once.
void raise_port(World& world, PortRef port);

}  // namespace weft::sim
