#pragma once

#include "state/key_memory.hpp"
#include "tests/lab/lab.hpp"
#include "tests/scenario/fabrics.hpp"
#include "tests/support/catch.hpp"

namespace weft {

constexpr KeySeed kNoKeys{};
constexpr KeySeed kCommonKey{0x77e1c0330a5ec2e7, false};
constexpr KeySeed kFirstSeed{0x8c1f5ec2e7a94d03, true};
constexpr KeySeed kSecondSeed{0xd2405ec2e7b1186f, true};

/// A common key is at level 2, where a wrong one does the most harm.
inline Settings with_keys(const KeySeed& seed, Settings settings = lab_settings()) {
    settings.m_key = seed.m_key;
    settings.m_key_per_port = seed.is_per_port;
    settings.m_key_protection_level = seed.m_key != 0 && !seed.is_per_port ? 2 : 0;
    return settings;
}

inline void give_keys(ManagerHost& manager, const KeySeed& seed) {
    manager.settings = with_keys(seed, manager.settings);
    if (manager.running()) manager.reload();
}

/// How many end ports of the simulated devices lack the key that goes with `seed`, or the level.
inline std::size_t ports_without(const Lab& lab, const KeySeed& seed, unsigned level) {
    return std::ranges::count_if(lab.fabric().end_ports(), [&](PortRef ref) {
        const Port& port = lab.fabric()[ref];
        return port.info.wide(IB_PORT_MKEY_F) != seed.key_for(port.guid) ||
               port.info[IB_PORT_MKEY_PROT_BITS_F] != level;
    });
}

inline std::size_t ports_without(const Lab& lab, const KeySeed& seed) {
    return ports_without(lab, seed, seed.is_per_port ? 1 : with_keys(seed).m_key_protection_level);
}

inline std::string problems_of(const ManagerHost& manager) { return join(manager->status().problems, "\n"); }

}  // namespace weft
