// Who may talk to whom, by the P_Keys that the end ports really hold.
#pragma once

#include "model/fabric.hpp"
#include "policy/partitions.hpp"

namespace weft::sa {

using policy::partition_of;

inline std::span<const std::uint16_t> pkeys_of(const Port& port) {
    return port.pkeys ? std::span(*port.pkeys) : std::span<const std::uint16_t>{};
}

/// The port's strongest key for the partition of `pkey`, or 0.
inline std::uint16_t own_key(const Port& port, std::uint16_t pkey) {
    std::uint16_t best = 0;
    for (const std::uint16_t held : pkeys_of(port))
        if (partition_of(held) == partition_of(pkey) && partition_of(held) != 0) best = std::max(best, held);
    return best;
}

/// Two limited members cannot talk, unless they are one port.
inline bool meet_in(const Port& a, const Port& b, std::uint16_t pkey) {
    const std::uint16_t first = own_key(a, pkey);
    const std::uint16_t second = own_key(b, pkey);
    return first != 0 && second != 0 && (((first | second) & kFullMember) != 0 || &a == &b);
}

inline bool share_partition(const Port& a, const Port& b) {
    return &a == &b || std::ranges::any_of(pkeys_of(a), [&](std::uint16_t pkey) { return meet_in(a, b, pkey); });
}

/// Where the port keeps the default key, which management traffic travels under.
inline std::uint16_t default_pkey_index(const Port& port) {
    const auto keys = pkeys_of(port);
    const auto found = std::ranges::find(keys, own_key(port, kDefaultPKey));
    return found == keys.end() ? 0 : found - keys.begin();
}

}  // namespace weft::sa
