// The ring with virtual ports and adaptive routing. The tests spell out the bytes, and share no layout with a device.
#pragma once

#include "tests/unit/sim/bench.hpp"
#include "topology/features.hpp"

namespace weft::sim {

using ByteValues = std::initializer_list<std::pair<unsigned, unsigned>>;

inline Fabric ring_with(const Features& features) {
    Fabric fabric = ring();
    add_features(fabric, features);
    return fabric;
}

/// Zeros, but for these offsets.
inline Attribute with_bytes(ByteValues values) {
    Attribute data;
    for (const auto& [offset, value] : values) data.bytes.at(offset) = value;
    return data;
}

inline Attribute get_id(Bench& bench, NodeId node, unsigned id, std::uint32_t modifier = 0) {
    return bench.get(node, static_cast<SmpAttribute>(id), modifier);
}

inline std::uint16_t status_of_id(Bench& bench, NodeId node, unsigned id, std::uint32_t modifier = 0) {
    return bench.status_of(smp(node, Method::get, static_cast<SmpAttribute>(id), modifier));
}

inline std::uint16_t set_id(Bench& bench, NodeId node, unsigned id, std::uint32_t modifier, ByteValues values) {
    return bench.set(node, static_cast<SmpAttribute>(id), modifier, with_bytes(values));
}

}  // namespace weft::sim
