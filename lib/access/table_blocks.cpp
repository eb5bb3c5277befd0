#include "access/table_blocks.hpp"

namespace weft {

std::uint32_t pkey_modifier(const Fabric& fabric, PortRef port, unsigned block) {
    return (fabric[port.node].is_switch() ? unsigned{port.number} << 16 : 0) | block;
}

unsigned pkey_blocks(const Fabric& fabric, PortRef port) {
    return (pkey_slots(fabric, port) + kPKeysPerBlock - 1) / kPKeysPerBlock;
}

Attribute pkey_block(const PKeys& table, unsigned block) {
    Attribute data;
    for (unsigned slot = 0; slot < kPKeysPerBlock; ++slot) {
        const std::uint16_t key = pkey_at(table, block * kPKeysPerBlock + slot);
        if (key != 0) pkey_slot(slot).write(data.bytes, key);
    }
    return data;
}

}  // namespace weft
