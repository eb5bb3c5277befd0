// A fabric whose cables, switches and hosts go and return, as the networks that a manager would route.
#pragma once

#include <random>

#include "plan/network_builder.hpp"
#include "routing/model/tables.hpp"
#include "topology/topology.hpp"

namespace weft {

/// The ports whose cables are out.
using Fault = std::vector<PortRef>;

class FaultyFabric {
public:
    enum class Part { cable, whole_switch, host };

    explicit FaultyFabric(const std::string& topology, unsigned lmc = 0)
        : whole(load_topology(topology)), lids_(number_ports(whole, lmc)) {}

    /// LIDs stay whatever is out.
    std::shared_ptr<const routing::Network> without(const std::vector<Fault>& faults) const {
        Fabric fabric = whole;
        for (const Fault& fault : faults)
            for (const PortRef port : fault)
                if (fabric[port].peer) fabric.unlink(port);
        return build_network(fabric, lids_, 5);
    }

    /// Of a part that `network` has. It spares the manager's port and switch.
    Fault pick(Part part, const routing::Network& network, std::mt19937& random) const {
        while (true) {
            const weft_link& link = network.links[random() % network.links.size()];
            const weft_endpoint& endpoint = network.endpoints[random() % network.endpoints.size()];
            const PortRef trunk = whole.port_at({network.switches[link.from].guid, link.port});
            const PortRef edge = whole.port_at({network.switches[endpoint.attached_to].guid, endpoint.port});
            if (part == Part::cable) return {trunk};
            if (part == Part::whole_switch && trunk.node != whole[whole.local].peer.node)
                return whole.linked_ports(trunk.node);
            if (part == Part::host && endpoint.kind == WEFT_HOST && whole[edge].peer != whole.local) return {edge};
        }
    }

    Fabric whole;

private:
    LidMap lids_;
};

/// The entries that had a port in `before`, and have another in `after`.
inline std::uint64_t count_moves(const routing::Tables& before, const routing::Tables& after) {
    std::uint64_t moves = 0;
    for (std::uint32_t id = 0; id < after.lfts.size(); ++id) {
        const std::uint32_t was = switch_number(*before.network, after.network->switches[id].guid);
        if (was == WEFT_NONE || before.lfts[was] == after.lfts[id]) continue;
        const routing::Forwarding earlier = before.forwarding(was);
        const routing::Forwarding later = after.forwarding(id);
        for (std::size_t lid = 0; lid < later.lid_limit(); ++lid)
            moves += earlier.port(lid) != later.port(lid) && earlier.port(lid) != WEFT_NO_PORT &&
                     later.port(lid) != WEFT_NO_PORT;
    }
    return moves;
}

}  // namespace weft
