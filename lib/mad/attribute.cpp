#include "mad/attribute.hpp"

#include <algorithm>

namespace weft {

std::uint64_t BitField::read(ByteView bytes) const {
    std::uint64_t value = 0;
    for (unsigned at = offset, end = offset + width; at < end;) {
        const unsigned taken = std::min(8 - at % 8, end - at);
        value = value << taken | (bytes[at / 8] >> (8 - at % 8 - taken) & ((1U << taken) - 1));
        at += taken;
    }
    return value;
}

void BitField::write(std::span<std::uint8_t> bytes, std::uint64_t value) const {
    for (unsigned at = offset, end = offset + width; at < end;) {
        const unsigned taken = std::min(8 - at % 8, end - at);
        const unsigned shift = 8 - at % 8 - taken;
        const unsigned mask = ((1U << taken) - 1) << shift;
        bytes[at / 8] = (bytes[at / 8] & ~mask) | (value >> (end - at - taken) << shift & mask);
        at += taken;
    }
}

}  // namespace weft
