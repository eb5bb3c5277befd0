// The M_Key protection that the settings ask for.
#pragma once

#include "config/settings.hpp"
#include "state/key_seed.hpp"

namespace weft {

inline KeySeed seed_of(const Settings& settings) { return {settings.m_key, settings.m_key_per_port}; }

/// Keys per port are always at level 1. At level 0 any host could read them. From level 2 on a port hides the GUID
/// from which its key follows, so a manager that had never seen it would be locked out.
inline unsigned protection_level_of(const Settings& settings) {
    return settings.m_key_per_port ? 1 : settings.m_key_protection_level;
}

}  // namespace weft
