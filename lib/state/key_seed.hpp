#pragma once

#include "mad/constants.hpp"

namespace weft {

/// The settings from which the M_Key of every port follows.
struct KeySeed {
    /// 0 for no keys.
    std::uint64_t m_key = 0;
    /// Each port's key is a keyed hash of its GUID, and `m_key` itself must never go onto the wire.
    bool is_per_port = false;

    /// Managers of all versions must agree on this.
    std::uint64_t key_for(Guid port_guid) const;
    bool operator==(const KeySeed&) const = default;
};

}  // namespace weft
