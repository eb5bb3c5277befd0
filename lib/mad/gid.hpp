#pragma once

#include <compare>
#include <optional>
#include <string>

#include "mad/attribute.hpp"

namespace weft {

constexpr std::uint64_t kLinkLocalPrefix = 0xfe80000000000000;

/// The 128-bit address of a port or a multicast group.
struct Gid {
    std::uint64_t prefix = 0;
    Guid guid = 0;

    /// From the notation of IPv6.
    static std::optional<Gid> parse(std::string_view text);
    std::string text() const;

    /// The broadcast group of IPoIB in a partition.
    static Gid broadcast(std::uint16_t pkey, unsigned scope = 2) {
        return {0xff10401b80000000 | std::uint64_t{scope} << 48 | std::uint64_t{pkey} << 16, 0xffffffff};
    }

    bool is_multicast() const { return prefix >> 56 == 0xff; }
    // The rest is about the address of a group.
    unsigned flags() const { return prefix >> 52 & 0xf; }
    unsigned scope() const { return prefix >> 48 & 0xf; }
    std::uint16_t signature() const { return prefix >> 32; }
    bool is_ip() const { return is_multicast() && (signature() == 0x401b || signature() == 0x601b); }
    /// Of an IP group.
    std::uint16_t pkey() const { return prefix >> 16; }

    auto operator<=>(const Gid&) const = default;
};

}  // namespace weft
