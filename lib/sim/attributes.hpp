// Gets and Sets of each attribute, once a request has passed the agent's checks.
#pragma once

#include "sim/world.hpp"

namespace weft::sim {

struct Access {
    /// The port by which the SMP came in.
    PortRef entry;
    std::uint32_t modifier = 0;
    /// Null for a Get.
    const Attribute* written = nullptr;
};

struct Outcome {
    std::uint16_t status = status::kOk;
    Attribute data;
    /// This port's link must go down, and train again if it may.
    PortRef bounced;
};

Outcome access_node_info(World& world, const Access& access);
Outcome access_node_description(World& world, const Access& access);
Outcome access_switch_info(World& world, const Access& access);
Outcome access_port_info(World& world, const Access& access);
Outcome access_mellanox_port_info(World& world, const Access& access);
Outcome access_lft(World& world, const Access& access);
Outcome access_mft(World& world, const Access& access);
Outcome access_pkeys(World& world, const Access& access);
Outcome access_guids(World& world, const Access& access);
Outcome access_sl2vl(World& world, const Access& access);
Outcome access_vl_arbitration(World& world, const Access& access);

constexpr unsigned kMftPositionShift = 28;
constexpr unsigned kArbitrationEntriesPerBlock = 32;

}  // namespace weft::sim
