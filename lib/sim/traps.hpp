// Traps that devices send, and repeat until the manager represses them.
#pragma once

#include "sim/world.hpp"

namespace weft::sim {

/// Adds one trap to those that the node is sending. A port that knows no SM LID sends none.
void raise_trap(World& world, PortRef port, unsigned number, std::uint16_t vport = 0);
/// The same, in place of any unrepressed trap of that number: a device reports a state, not each change of it.
void renew_trap(World& world, PortRef port, unsigned number, std::uint16_t vport = 0);
void repress_trap(World& world, NodeId node, std::uint64_t tid);
void forget_traps(World& world, NodeId node);

}  // namespace weft::sim
