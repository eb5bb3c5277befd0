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
    /// What the request carries, even in a Get.
    const Attribute* payload = nullptr;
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
Outcome access_hierarchy_info(World& world, const Access& access);
/// All but ExtendedPortInfo. It calls the next two.
Outcome access_vendor_attribute(World& world, SmpAttribute attribute, const Access& access);
Outcome access_virtualization(World& world, SmpAttribute attribute, const Access& access);
Outcome access_adaptive_routing(World& world, SmpAttribute attribute, const Access& access);

/// The block must begin within the capacity.
Outcome access_pkey_block(std::vector<std::uint16_t>& keys, unsigned capacity, unsigned block,
                          const Attribute* written);

constexpr unsigned kMftPositionShift = 28;
constexpr unsigned kArbitrationEntriesPerBlock = 32;

}  // namespace weft::sim
