// Where a packet ends up, given the cables, port states and tables of this moment.
#pragma once

#include "sim/adaptive.hpp"
#include "sim/packet.hpp"
#include "sim/world.hpp"

namespace weft::sim {

struct Arrival {
    /// The port by which the packet enters its last node. Empty if it is lost.
    PortRef entry;
    unsigned hops = 0;
};

/// Moves a directed route's hop pointer and fills in its return path. Counts P_Key violations on the way.
Arrival follow_route(World& world, Packet& packet);

/// One arrival for each copy that the MFTs deliver. A copy in a loop is discarded when it comes round.
std::vector<Arrival> follow_multicast(World& world, const Packet& packet);

/// Whether the kernel would accept this directed-route SMP for sending from `port`.
bool is_sendable(const Mad& mad, PortRef port);
/// Whether this SMP is for the sender's own port, and never touches a wire.
bool is_local(const Mad& mad);

/// The index of the key in the port's table that admits `pkey`. Two limited members do not match.
std::optional<std::uint16_t> find_pkey(const World& world, PortRef port, std::uint16_t pkey, std::uint16_t vport = 0);

/// One link of a LID-routed path.
struct Step {
    /// The port by which the packet came into this node; 0 at its source.
    std::uint8_t in;
    PortRef out;
};
/// Follows the LFTs while `may_cross` agrees. Loops, dead ends and ports that lack the LID lose the packet.
Arrival follow_tables(const World& world, PortRef start, Lid lid, Flow flow,
                      const std::function<bool(const Step&)>& may_cross);

}  // namespace weft::sim
