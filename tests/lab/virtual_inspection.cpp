#include "tests/lab/virtual_inspection.hpp"

#include <fmt/core.h>

namespace weft {
namespace {

std::string virtual_name(const Fabric& fabric, PortRef host, unsigned index) {
    return fmt::format("virtual port {} of {}", index, fabric.name(host));
}

/// A key of the virtual port that the switch port would drop packets for, or 0.
std::uint16_t filtered_key(const sim::Network& network, PortRef facing, const sim::VirtualFunction& function) {
    const Attribute& info = network.fabric()[facing].info;
    if (!info[IB_PORT_PART_EN_INB_F] && !info[IB_PORT_PART_EN_OUTB_F]) return 0;
    for (const std::uint16_t key : function.pkeys) {
        const auto admits = [&](std::uint16_t held) {
            return held == (key | kFullMember) || held == key ||
                   (!info[IB_PORT_PART_EN_INB_F] && (held | kFullMember) == key);
        };
        if ((key & ~kFullMember) != 0 && std::ranges::none_of(network.pkeys(facing), admits)) return key;
    }
    return 0;
}

}  // namespace

std::string bad_virtual_ports(const sim::Network& network, const Inspection& inspection) {
    const Fabric& fabric = network.fabric();
    std::set<unsigned> lids;
    for (const PortRef port : inspection.end_ports())
        for (unsigned offset = 0; offset < fabric[port].lid_count(); ++offset) lids.insert(fabric[port].lid() + offset);
    for (const PortRef host : inspection.hosts()) {
        for (const auto& [index, function] : network.virtual_ports(host)) {
            if (function.state != PortState::active) continue;
            const std::string name = virtual_name(fabric, host, index);
            if (const std::uint16_t key = filtered_key(network, fabric[host].peer, function))
                return fmt::format("The switch drops P_Key {:#06x} of {}. ", key, name);
            if (!function.needs_lid) continue;
            if (function.lid == 0 || !lids.insert(function.lid).second)
                return fmt::format("The {} has the bad LID {}. ", name, function.lid);
            if (const PortRef from = inspection.cut_off_from(host, function.lid))
                return fmt::format("{} does not reach {}. ", fabric.name(from), name);
        }
    }
    return {};
}

std::string idle_virtual_port(const sim::Network& network, const Inspection& inspection,
                              const std::set<NodeId>& excused) {
    const Fabric& fabric = network.fabric();
    for (const PortRef host : inspection.hosts()) {
        if (!fabric[host].virtualization || excused.contains(host.node)) continue;
        for (const auto& [index, function] : network.virtual_ports(host))
            if (function.state != PortState::active)
                return fmt::format("The {} is not Active. ", virtual_name(fabric, host, index));
        if (network.virtual_state(host, 0) == PortState::init)
            return fmt::format("The {} is not Active. ", virtual_name(fabric, host, 0));
    }
    return {};
}

}  // namespace weft
