// Who may talk to whom, by the P_Keys that the end ports really hold.
#pragma once

#include "model/end_ports.hpp"
#include "policy/partitions.hpp"

namespace weft::sa {

using policy::partition_of;

inline std::span<const std::uint16_t> keys_in(const PKeyTable& table) {
    return table ? std::span(*table) : std::span<const std::uint16_t>{};
}

/// The table's key for the partition of `pkey`, the full one if it has both. 0 if it has none.
inline std::uint16_t own_key(const PKeyTable& table, std::uint16_t pkey) {
    std::uint16_t best = 0;
    for (const std::uint16_t held : keys_in(table))
        if (partition_of(held) == partition_of(pkey) && partition_of(held) != 0) best = std::max(best, held);
    return best;
}

/// Two limited members cannot talk, unless they are one port.
inline bool can_talk_in(const EndPort& a, const EndPort& b, std::uint16_t pkey) {
    const std::uint16_t first = own_key(a.pkeys, pkey);
    const std::uint16_t second = own_key(b.pkeys, pkey);
    return first != 0 && second != 0 && (((first | second) & kFullMember) != 0 || &a == &b);
}

inline bool share_partition(const EndPort& a, const EndPort& b) {
    return &a == &b ||
           std::ranges::any_of(keys_in(a.pkeys), [&](std::uint16_t pkey) { return can_talk_in(a, b, pkey); });
}

/// Where the port keeps the default key, which management traffic travels under.
inline std::uint16_t default_pkey_index(const Port& port) {
    const auto keys = keys_in(port.pkeys);
    const auto found = std::ranges::find(keys, own_key(port.pkeys, kDefaultPKey));
    return found == keys.end() ? 0 : found - keys.begin();
}

}  // namespace weft::sa
