#include "plan/blind_ports.hpp"

#include <bit>
#include <set>

#include "model/routes.hpp"
#include "model/virtual_ports.hpp"

namespace weft {
namespace {

/// The first of the widest ranges that a port could have among `lids`, which are in order and not empty.
LidRange widest_range(const std::vector<Lid>& lids, std::uint16_t most) {
    for (std::uint16_t count = std::bit_floor(most); count > 1; count /= 2)
        for (std::size_t at = 0; at + count <= lids.size(); ++at)
            if (lids[at] % count == 0 && lids[at + count - 1] == lids[at] + count - 1) return {lids[at], count};
    return {lids.front(), 1};
}

bool has_virtual_ports(const Fabric& fabric) {
    return std::ranges::any_of(fabric.end_ports(), [&](PortRef port) {
        return fabric[port].virtualization && fabric[port].virtualization->is_enabled();
    });
}

}  // namespace

std::vector<PortRef> blind_ports(const Fabric& fabric, const std::vector<NodeId>& among) {
    std::vector<PortRef> ports;
    for (const NodeId id : among) {
        const Node& node = fabric[id];
        for (unsigned number = 1; node.is_switch() && number <= node.port_count(); ++number)
            if (!node.ports[number].peer && node.ports[number].state() == PortState::active)
                ports.push_back({id, static_cast<std::uint8_t>(number)});
    }
    return ports;
}

std::vector<Lid> lids_behind(const Fabric& fabric, const std::vector<PortRef>& ports) {
    std::set<Lid> lids;
    for (const PortRef port : ports) {
        const Node& node = fabric[port.node];
        const routing::Forwarding lft = forwarding_of(node, node.likely_lft());
        for (std::size_t lid = 1; lid < lft.lid_limit(); ++lid)
            if (lft.sends(lid, port.number)) lids.insert(lid);
    }
    return {lids.begin(), lids.end()};
}

std::optional<LidRange> host_behind(const Fabric& fabric, PortRef port, const LidMap& assigned) {
    const std::vector<Lid> lids = lids_behind(fabric, {port});
    if (lids.empty()) return std::nullopt;
    std::uint16_t widest = 1;
    for (const auto& [guid, other] : assigned) {
        const auto next = std::ranges::lower_bound(lids, other.first);
        if (next != lids.end() && *next < other.first + other.count) return std::nullopt;
        widest = std::max(widest, other.count);
    }
    const LidRange range = widest_range(lids, widest);
    if (range.count < lids.size() && !has_virtual_ports(fabric)) return std::nullopt;
    std::vector<PortRef> others = blind_ports(fabric);
    std::erase(others, port);
    const auto also_leads_there = [&](PortRef other) {
        return std::ranges::any_of(lids,
                                   [&](Lid lid) { return forwarding_of(fabric[other.node]).sends(lid, other.number); });
    };
    if (std::ranges::any_of(others, also_leads_there)) return std::nullopt;
    return range;
}

}  // namespace weft
