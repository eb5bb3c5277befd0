#include "plan/lost_cables.hpp"

#include <map>

#include "model/routes.hpp"

namespace weft {
namespace {

/// For each port without a cable, the switches whose LIDs are still routed out of it, in order.
using DeadExits = std::map<PortRef, std::vector<NodeId>>;

DeadExits find_dead_exits(const Fabric& fabric) {
    std::vector<NodeId> switches;
    for (NodeId id = 0; id < fabric.nodes.size(); ++id)
        if (fabric[id].lft) switches.push_back(id);
    DeadExits exits;
    for (const NodeId from : switches) {
        const Node& node = fabric[from];
        const routing::Forwarding lft = forwarding_of(node);
        for (const NodeId to : switches) {
            const PortRef out{from, lft.port(fabric[to].ports[0].lid())};
            if (out.number != 0 && out.number <= node.port_count() && !fabric[out].peer) exits[out].push_back(to);
        }
    }
    return exits;
}

/// The two ends of one cable never both send a LID into it.
bool were_cabled(const DeadExits::value_type& a, const DeadExits::value_type& b) {
    const auto leads_to = [](const auto& exit, NodeId node) { return std::ranges::binary_search(exit.second, node); };
    return leads_to(a, b.first.node) && leads_to(b, a.first.node) &&
           std::ranges::none_of(a.second, [&](NodeId node) { return leads_to(b, node); });
}

}  // namespace

Fabric with_lost_cables(Fabric fabric) {
    const DeadExits exits = find_dead_exits(fabric);
    for (const auto& near : exits) {
        for (const auto& far : exits) {
            if (fabric[near.first].peer || fabric[far.first].peer || !were_cabled(near, far)) continue;
            // A dead port shows no rate, so it borrows a neighbour's.
            for (const PortRef end : {near.first, far.first})
                fabric[end].info = fabric[fabric.linked_ports(end.node).back()].info;
            fabric.link(near.first, far.first);
        }
    }
    return fabric;
}

}  // namespace weft
