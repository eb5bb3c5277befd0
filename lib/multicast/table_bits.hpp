// Port masks, as they lie in the pieces of a multicast table.
#pragma once

#include "multicast/tree.hpp"

namespace weft::multicast {

constexpr unsigned block_of(Lid mlid) { return (mlid - kFirstMulticastLid) / kMlidsPerBlock; }

/// The table must have the MLID's block.
PortSet ports_of(const MulticastTable& table, Lid mlid);
/// The ports of all MLIDs together.
PortSet ports_of(const MulticastTable& table);
void add_ports(MulticastTable& table, Lid mlid, const PortSet& ports);
void clear_ports(MulticastTable& table, Lid mlid);
/// A piece with no port but those in `kept`.
Attribute limited_to(const MulticastTable& table, std::size_t piece, const PortSet& kept);
/// A piece with the ports of both.
Attribute united(Attribute one, const Attribute& other);
/// Two values of one piece agree in the bits of the ports that the switch has.
bool have_same_ports(const Attribute& one, const Attribute& other, std::size_t piece, unsigned port_count);

}  // namespace weft::multicast
