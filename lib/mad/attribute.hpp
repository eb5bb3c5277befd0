#pragma once

#include <infiniband/mad.h>

#include <array>
#include <cstdint>
#include <span>
#include <vector>

namespace weft {

using Guid = std::uint64_t;
using Lid = std::uint16_t;
using Bytes = std::vector<std::uint8_t>;
using ByteView = std::span<const std::uint8_t>;

constexpr Lid kMaxUnicastLid = 0xbfff;
constexpr Lid kPermissiveLid = 0xffff;

/// Bytes in wire format, read and written through libibmad's table of fields.
template <std::size_t Size>
struct WireBytes {
    alignas(8) std::array<std::uint8_t, Size> bytes{};

    std::uint32_t operator[](MAD_FIELDS field) const { return mad_get_field(buffer(), 0, field); }
    std::uint64_t wide(MAD_FIELDS field) const { return mad_get_field64(buffer(), 0, field); }
    /// The value must fit the field: libibmad lets it spill into the next.
    void set(MAD_FIELDS field, std::uint32_t value) { mad_set_field(bytes.data(), 0, field, value); }
    void set_wide(MAD_FIELDS field, std::uint64_t value) { mad_set_field64(bytes.data(), 0, field, value); }
    bool operator==(const WireBytes&) const = default;

private:
    void* buffer() const { return const_cast<std::uint8_t*>(bytes.data()); }
};

/// The payload of an SMP: NodeInfo, PortInfo, a table block and so on.
using Attribute = WireBytes<64>;

/// A big-endian field of up to 64 bits, for the layouts that libibmad lacks.
struct BitField {
    unsigned offset;
    unsigned width;

    std::uint64_t read(ByteView bytes) const;
    void write(std::span<std::uint8_t> bytes, std::uint64_t value) const;
};

}  // namespace weft
