#include "plan/blind_ports.hpp"

#include <bit>
#include <set>

#include "model/routes.hpp"

namespace weft {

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
    if (lids.empty() || !std::has_single_bit(lids.size()) || lids.front() % lids.size() != 0) return std::nullopt;
    const LidRange range{lids.front(), static_cast<std::uint16_t>(lids.size())};
    if (lids.back() != range.first + range.count - 1) return std::nullopt;
    std::uint16_t widest = 1;
    for (const auto& [guid, other] : assigned) {
        if (other.first < range.first + range.count && range.first < other.first + other.count) return std::nullopt;
        widest = std::max(widest, other.count);
    }
    std::vector<PortRef> others = blind_ports(fabric);
    std::erase(others, port);
    const auto also_leads_there = [&](PortRef other) {
        return std::ranges::any_of(lids,
                                   [&](Lid lid) { return forwarding_of(fabric[other.node]).sends(lid, other.number); });
    };
    if (range.count > widest || std::ranges::any_of(others, also_leads_there)) return std::nullopt;
    return range;
}

}  // namespace weft
