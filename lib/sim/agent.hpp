// A device's subnet management agent: one slow server behind a small VL15 buffer.
#pragma once

#include "sim/packet.hpp"
#include "sim/world.hpp"

namespace weft::sim {

/// The agent sees every SMP first. Returns false for those that go up to the host: SMInfo, traps and responses.
bool offer_to_agent(World& world, PortRef entry, const Packet& packet);

/// Whether an SMP to one's own port fails in the driver, since the agent will not answer it.
bool fails_locally(World& world, PortRef port, const Mad& mad);

}  // namespace weft::sim
