// The M_Key protection that the settings ask for.
#pragma once

#include "config/settings.hpp"
#include "state/key_seed.hpp"

namespace weft {

inline KeySeed seed_of(const Settings& settings) { return {settings.m_key, settings.m_key_per_port}; }

/// Keys per port are at least at level 1, as any host could read them at level 0. From level 2 on a port hides the GUID
/// from which its key follows, so only the lease lets in a manager that has never seen it.
inline unsigned protection_level_of(const Settings& settings) {
    if (!settings.m_key_per_port) return settings.m_key_protection_level;
    return settings.m_key_lease_period == 0 ? 1 : std::max(1U, settings.m_key_protection_level);
}

}  // namespace weft
