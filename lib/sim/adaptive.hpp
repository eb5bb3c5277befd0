// How a switch on adaptive routing forwards.
#pragma once

#include "sim/world.hpp"

namespace weft::sim {

enum class Service : std::uint8_t { datagram = 0, reliable = 1 };
/// What a switch looks at, besides the LID, to decide whether a packet may be spread.
struct Flow {
    unsigned sl = 0;
    Service service = Service::datagram;
};

/// With the switch's quirks. It must have adaptive routing.
AdaptiveAbilities abilities_of(const Device& device);
unsigned active_sub_groups(const Device& device);
unsigned group_capacity(const Device& device);
AdaptiveEntry adaptive_entry(const Device& device, std::size_t lid);
/// An AR LFT that has the static routes of the standard one.
std::vector<AdaptiveEntry> static_entries(const Node& node);
/// Leaves the groups and the AR LFT as they are.
void switch_off(AdaptiveTables& tables);

// See `Network`.
Bytes choices(const World& world, NodeId node, Lid lid);
std::uint16_t spread_sls(const World& world, NodeId node, Lid lid);
/// The port for one packet, or kNoPort. The seed decides among those that it may take.
std::uint8_t choose_port(const World& world, NodeId node, Lid lid, Flow flow);

/// Takes over what the topology has given the switch.
void install_adaptive_routing(World& world, NodeId id);
/// See `Network::enable_adaptive_routing`.
void leave_as_nvidia_does(World& world, NodeId node);

}  // namespace weft::sim
