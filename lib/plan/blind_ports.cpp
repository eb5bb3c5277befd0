#include "plan/blind_ports.hpp"

#include <set>

#include "model/routes.hpp"

namespace weft {

std::vector<PortRef> blind_ports(const Fabric& fabric) {
    std::vector<PortRef> ports;
    for (NodeId id = 0; id < fabric.nodes.size(); ++id) {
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

}  // namespace weft
