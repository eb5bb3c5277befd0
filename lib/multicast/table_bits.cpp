#include "multicast/table_bits.hpp"

namespace weft::multicast {
namespace {

constexpr BitField mask_slot(unsigned mlid) { return {mlid % kMlidsPerBlock * kPortsPerMask, kPortsPerMask}; }

std::uint16_t at_position(const PortSet& ports, unsigned position) {
    return (ports >> position * kPortsPerMask & PortSet(0xffff)).to_ulong();
}

Attribute masked(Attribute piece, std::uint16_t mask) {
    for (std::size_t at = 0; at < piece.bytes.size(); at += 2) {
        piece.bytes[at] &= mask >> 8;
        piece.bytes[at + 1] &= mask;
    }
    return piece;
}

}  // namespace

PortSet ports_of(const MulticastTable& table, Lid mlid) {
    PortSet ports;
    for (unsigned position = 0; position < table.positions; ++position)
        ports |= PortSet(mask_slot(mlid).read(table.pieces[block_of(mlid) * table.positions + position].bytes))
                 << position * kPortsPerMask;
    return ports;
}

PortSet ports_of(const MulticastTable& table) {
    PortSet ports;
    for (std::size_t piece = 0; piece < table.pieces.size(); ++piece) {
        const auto& bytes = table.pieces[piece].bytes;
        unsigned mask = 0;
        for (std::size_t at = 0; at < bytes.size(); at += 2) mask |= bytes[at] << 8 | bytes[at + 1];
        ports |= PortSet(mask) << piece % table.positions * kPortsPerMask;
    }
    return ports;
}

void add_ports(MulticastTable& table, Lid mlid, const PortSet& ports) {
    for (unsigned position = 0; position < table.positions; ++position) {
        Attribute& piece = table.pieces[block_of(mlid) * table.positions + position];
        mask_slot(mlid).write(piece.bytes, mask_slot(mlid).read(piece.bytes) | at_position(ports, position));
    }
}

void clear_ports(MulticastTable& table, Lid mlid) {
    for (unsigned position = 0; position < table.positions; ++position)
        mask_slot(mlid).write(table.pieces[block_of(mlid) * table.positions + position].bytes, 0);
}

Attribute limited_to(const MulticastTable& table, std::size_t piece, const PortSet& kept) {
    return masked(table.pieces[piece], at_position(kept, piece % table.positions));
}

Attribute united(Attribute one, const Attribute& other) {
    std::ranges::transform(one.bytes, other.bytes, one.bytes.begin(), std::bit_or());
    return one;
}

bool have_same_ports(const Attribute& one, const Attribute& other, std::size_t piece, unsigned port_count) {
    const PortSet existing = ~(PortSet().set() << (port_count + 1));
    const std::uint16_t mask = at_position(existing, piece % (port_count / kPortsPerMask + 1));
    return masked(one, mask) == masked(other, mask);
}

}  // namespace weft::multicast
