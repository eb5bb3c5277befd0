// What a device holds when it starts, and what it loses when it stops.
#pragma once

#include "sim/world.hpp"

namespace weft::sim {

/// Brings a fabric fresh from a topology to the moment when all its links have trained.
void start_fabric(World& world);
void power_off(World& world, NodeId node);
void power_on(World& world, NodeId node);
void scramble(World& world, const Leftovers& leftovers);

}  // namespace weft::sim
