// The life of virtual ports, and their part in delivery. Wherever a `vport` is an index, 0 is the physical function.
#pragma once

#include "sim/packet.hpp"
#include "sim/world.hpp"

namespace weft::sim {

constexpr unsigned kVirtualLocalChangeTrap = 1144;
constexpr unsigned kVirtualStateChangeTrap = 1146;
constexpr unsigned kVirtualBadPKeyTrap = 1257;
constexpr unsigned kVirtualBadQKeyTrap = 1258;
/// With the subnet prefix, the GID at which a port that requires a GRH addresses the SA.
constexpr Guid kAdministratorGuid = 0x0200000000000002;

/// Takes over what the topology has given the port.
void install_virtual_ports(World& world, PortRef port);
/// Call after a change to the link or to VirtualizationEnable.
void settle_virtual_ports(World& world, PortRef port);
/// Sets VPortStateChange, and sends trap 1146.
void report_virtual_change(World& world, PortRef port);
/// As at a loss of power. The host's functions stay.
void reset_virtual_ports(World& world, PortRef port);
/// Activates those that have the LID that they need.
void run_virtual_ports(World& world, PortRef port);

// These throw an Error, and change nothing, if the adapter cannot do it.
std::uint16_t add_virtual_port(World& world, PortRef port, VirtualFunction function, std::uint16_t index);
VirtualFunction remove_virtual_port(World& world, PortRef port, std::uint16_t index);
void rename_virtual_port(World& world, PortRef port, std::uint16_t index, std::string description);

/// Whether the function may send and receive data.
bool is_open(const World& world, PortRef port, std::uint16_t vport);
bool is_administrator_gid(const World& world, PortRef port, const GidBytes& gid);
/// The function that a unicast packet is for, once it has reached the port. Nothing if there is none.
std::optional<std::uint16_t> receiving_vport(const World& world, PortRef port, const Packet& packet);

}  // namespace weft::sim
