#pragma once

#include "model/fabric.hpp"

namespace weft {

/// Each cable between two switches, by one of its ends.
inline std::vector<PortRef> trunks_of(const Fabric& fabric) {
    std::vector<PortRef> trunks;
    for (NodeId node = 0; node < fabric.nodes.size(); ++node)
        for (const PortRef port : fabric.linked_ports(node))
            if (fabric.is_trunk(port) && port < fabric[port].peer) trunks.push_back(port);
    return trunks;
}

}  // namespace weft
