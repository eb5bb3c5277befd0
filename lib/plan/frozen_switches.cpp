#include "plan/frozen_switches.hpp"

#include "base/error.hpp"
#include "plan/takeover.hpp"
#include "routing/graph/graph.hpp"
#include "routing/transition/frozen.hpp"

namespace weft {

FrozenSwitches::FrozenSwitches(const Fabric& fabric, const LidMap& lids, const std::set<Guid>& candidates,
                               Avoided avoided)
    : avoided_(std::move(avoided)) {
    std::vector<NodeId> running;
    for (const Guid guid : candidates)
        if (const NodeId id = fabric.find(guid);
            id != kNoNode && fabric[id].likely_lft() && fabric[id].has_active_link())
            running.push_back(id);
    if (running.empty()) return;
    const auto network = [&] { return build_network(fabric, lids, 1, avoided_); };
    const auto hosts = [&] { return std::ranges::count_if(network()->endpoints, routing::is_host); };
    rest_ = network();
    for (const NodeId id : running) avoided_.nodes.erase(fabric[id].guid);
    const auto all_hosts = hosts();
    for (const NodeId id : running) {
        avoided_.nodes.insert(fabric[id].guid);
        if (hosts() < all_hosts) keep(fabric, id);
    }
}

void FrozenSwitches::keep(const Fabric& fabric, NodeId id) {
    const Node& node = fabric[id];
    avoided_.nodes.erase(node.guid);
    guids_.insert(node.guid);
    rows_[node.guid] = visible_part(node, *node.likely_lft());
    // It goes on using its Active links whatever is held against them, and no other can be brought up.
    for (const PortRef port : fabric.linked_ports(id)) {
        if (!fabric.is_trunk(port)) continue;
        const PortRef peer = fabric[port].peer;
        avoided_.links.erase({node.guid, port.number});
        avoided_.links.erase(fabric.place(peer));
        if (fabric[port].state() != PortState::active) avoided_.links.insert({node.guid, port.number});
    }
}

FrozenSwitches::Result FrozenSwitches::apply_to(const std::shared_ptr<const routing::Tables>& planned,
                                                const FrozenMasks& masks, bool must_fit_multicast) const try {
    routing::Frozen frozen{.must_fit_multicast = must_fit_multicast};
    for (const weft_switch& entry : planned->network->switches) {
        frozen.lfts.push_back(rows_.contains(entry.guid) ? rows_.at(entry.guid) : nullptr);
        frozen.dependent.push_back(switch_number(*rest_, entry.guid) == WEFT_NONE);
    }
    for (const weft_link& link : planned->network->links) {
        const auto found = masks.find(planned->network->switches[link.from].guid);
        frozen.multicast.push_back(found == masks.end() || found->second[link.port]);
    }
    return {routing::with_frozen_rows(planned, frozen)};
} catch (const Error& error) {
    return {nullptr, error.what()};
}

}  // namespace weft
