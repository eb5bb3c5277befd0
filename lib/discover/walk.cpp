#include "discover/walk.hpp"

namespace weft {

Walk::Walk(Fabric& fabric, SweepContext context)
    : fabric_(fabric), context_(std::move(context)), batch_(context_.smps), reachable_(fabric.nodes.size(), true) {
    seen_.delta.is_first_look = fabric.nodes.empty();
}

void Walk::note_change(NodeId node, std::set<Guid> Delta::*list) {
    if (!seen_.delta.is_first_look) (seen_.delta.*list).insert(fabric_[node].guid);
}

NodeId Walk::add_node(const Attribute& node_info) {
    const NodeId node = fabric_.add(node_info);
    reachable_.push_back(false);
    note_change(node, &Delta::added);
    return node;
}

void Walk::remove_unreachable_nodes() {
    if (std::ranges::count(reachable_, false) == 0) return;
    std::vector<bool> unreachable = reachable_;
    unreachable.flip();
    for (NodeId node = 0; node < unreachable.size(); ++node)
        if (unreachable[node]) note_change(node, &Delta::removed);
    fabric_.remove(unreachable);
}

void Walk::take(Scope& scope) {
    if (scope.all) {
        for (NodeId node = 0; node < fabric_.nodes.size(); ++node) {
            if (fabric_[node].is_switch())
                queue(node, *scope.all);
            else if (*scope.all == Depth::everything)
                round_after_.push_back(node);
        }
    }
    for (const auto& [guid, depth] : scope.nodes)
        if (const NodeId node = fabric_.find(guid); node != kNoNode) queue(node, depth);
    scope = {};
}

std::map<NodeId, Depth> Walk::start_round() {
    const std::vector<NodeId> hosts = std::exchange(round_after_, {});
    std::map<NodeId, Depth> nodes = std::exchange(next_round_, {});
    for (const NodeId host : hosts) queue(host, Depth::everything);
    return nodes.empty() ? std::exchange(next_round_, {}) : nodes;
}

void Walk::renew_routes() {
    has_new_ways_ = false;
    std::vector<std::pair<NodeId, Route>> before;
    if (!batch_.idle())
        for (const auto& [node, depth] : this_round_) before.emplace_back(node, fabric_[node].route);
    std::vector<bool> was_at_limit;
    was_at_limit.reserve(fabric_.nodes.size());
    for (const Node& node : fabric_.nodes) was_at_limit.push_back(!node.route.can_grow());
    const std::vector<bool> was_reachable =
        std::exchange(reachable_, update_routes(fabric_, context_.quarantine.take_costs()));
    for (NodeId node = 0; node < reachable_.size(); ++node)
        if (was_reachable[node] && !reachable_[node]) forget(node);
    review_hop_limit(was_at_limit);
    // What is under way over the dead link would only time out.
    for (const auto& [node, route] : before) {
        if (reachable_[node] && fabric_[node].route == route) continue;
        batch_.forget(fabric_[node].guid);
        batch_.forget(~fabric_[node].guid);
        queue(node, std::max(this_round_.extract(node).mapped(), Depth::ports));
    }
}

/// No trap tells that a switch's neighbours have come within the longest directed route, or have left it.
void Walk::review_hop_limit(const std::vector<bool>& was_at_limit) {
    for (NodeId node = 0; node < was_at_limit.size(); ++node) {
        if (!reachable_[node] || was_at_limit[node] != fabric_[node].route.can_grow()) continue;
        for (unsigned number = 1; number <= fabric_[node].port_count(); ++number)
            context_.quarantine.release({{fabric_[node].guid, number}, DeviceFault::unusable_peer});
        queue(node, Depth::ports);
    }
}

/// A device that was out of reach may have been restarted or reprogrammed.
void Walk::forget(NodeId node) {
    note_change(node);
    for (const PortRef port : fabric_.linked_ports(node)) {
        for (const DeviceFault fault : {DeviceFault::silent, DeviceFault::loses_smps}) release_cable(port, fault);
        fabric_.unlink(port);
    }
    for (Port& port : fabric_[node].ports) port = {};
    fabric_[node].forget_tables();
    context_.quarantine.release({context_.place({node, 0}), DeviceFault::silent});
    for (unsigned number = 1; number <= fabric_[node].port_count(); ++number)
        context_.quarantine.release({{fabric_[node].guid, number}, DeviceFault::unusable_peer});
}

bool Walk::is_silent(PortRef port) const {
    return context_.quarantine.holds({context_.place(fabric_.end_port_of(port)), DeviceFault::silent});
}

bool Walk::is_unreadable(PortRef port) const {
    return context_.quarantine.holds({context_.place(port), DeviceFault::unreadable_port});
}

void Walk::release_cable(PortRef port, DeviceFault fault) {
    for (const PortRef end : {port, fabric_[port].peer})
        if (end) context_.quarantine.release({context_.place(end), fault});
}

}  // namespace weft
