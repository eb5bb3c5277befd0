// Carries packets, with the delays and accidents of the network's conditions, and hands them to whoever receives them.
#pragma once

#include "sim/packet.hpp"
#include "sim/world.hpp"

namespace weft::sim {

/// Fills in the headers, as `port` does for a send from `qp`. Set `origin_vport` first.
void address_packet(const World& world, Packet& packet, PortRef port, std::uint32_t qp, const Address& to);
void transmit(World& world, Packet packet);
/// A packet that carries `answer` back to the sender of `request`, which came in by `entry`.
Packet reply_to(const World& world, PortRef entry, const Packet& request, const Mad& answer);
/// How many RMPP segments a message of this size takes.
std::size_t segment_count(std::size_t size);

}  // namespace weft::sim
