#include "discover/discovery.hpp"

namespace weft {
namespace {
/// Faults that arrive together are handled together, but a stream of traps must not put the repair off for ever.
constexpr unsigned kRoundsOpenToNews = 3;
}  // namespace

Discovery::Discovery(Fabric& fabric, SweepContext context, Guid local_port, bool is_master)
    : context_(std::move(context)),
      fabric_(fabric),
      local_port_(local_port),
      is_master_(is_master),
      is_first_look_(fabric_.nodes.empty()),
      batch_(context_.smps),
      reachable_(fabric_.nodes.size(), true) {}

Task Discovery::run(Scope& scope) {
    // A first look reads everything anyway, and its links are no news.
    if (is_first_look_) {
        scope = {};
        context_.quarantine.release_all(DeviceFault::silent);
        context_.quarantine.release_all(DeviceFault::loses_smps);
        read_local_node();
    } else {
        if (context_.quarantine.has_new_costs()) renew_routes();
        read_local_port();
    }
    co_await batch_.done();
    end_round();
    for (unsigned round = 0; findings_.has_link; ++round) {
        if (round < kRoundsOpenToNews) take(scope);
        if (next_round_.empty()) break;
        start_round();
        co_await batch_.done();
        end_round();
    }
    if (!is_first_look_)
        for (const PortRef port : new_links_) note_link(port, true);
    // Our own link may have gone since we read its port. We must not take what is left for the subnet.
    if (findings_.has_link && fabric_.local.number != 0 && !fabric_[fabric_.local].peer) findings_.has_link = false;
    if (!findings_.has_link) {
        fabric_ = {};
        scope = {};
    } else if (std::ranges::count(reachable_, false) > 0) {
        reachable_.flip();
        fabric_.remove(reachable_);
    }
}

void Discovery::read_local_node(std::size_t attempt) {
    const std::vector<std::uint64_t> keys = context_.keys_of(local_port_);
    if (attempt == keys.size()) return;
    batch_.get({{}, 0, keys[attempt]}, SmpAttribute::node_info, 0, [=, this](const Reply& reply) {
        if (!reply.ok()) return read_local_node(attempt + 1);
        const bool is_switch = static_cast<NodeType>(reply.data[IB_NODE_TYPE_F]) == NodeType::switch_node;
        const unsigned number = is_switch ? 0 : reply.data[IB_NODE_LOCAL_PORT_F];
        if (number > reply.data[IB_NODE_NPORTS_F] || (number == 0) != is_switch) return;
        fabric_.local = {fabric_.add(reply.data), static_cast<std::uint8_t>(number)};
        fabric_[fabric_.local].guid = reply.data.wide(IB_NODE_PORT_GUID_F);
        fabric_[fabric_.local].m_key = keys[attempt];
        reachable_.push_back(true);
        findings_.changed = true;
        if (is_switch)
            queue(fabric_.local.node, Depth::everything);
        else
            read_description(fabric_.local);
        read_local_port();
    });
}

void Discovery::read_local_port() {
    const PortRef local = fabric_.local;
    findings_.has_link = local.number == 0;
    if (local.number == 0) return;
    read_end_port(local, [this, local] {
        findings_.has_link = fabric_[local].state() != PortState::down;
        examine_link(local, Depth::poll);
    });
}

void Discovery::take(Scope& scope) {
    if (scope.all) {
        for (NodeId node = 0; node < fabric_.nodes.size(); ++node)
            if (fabric_[node].is_switch() || *scope.all == Depth::everything) queue(node, *scope.all);
    }
    for (const auto& [guid, depth] : scope.nodes)
        if (const NodeId node = fabric_.find(guid); node != kNoNode) queue(node, depth);
    scope = {};
}

void Discovery::queue(NodeId node, Depth depth) { next_round_[node] = std::max(next_round_[node], depth); }

void Discovery::start_round() {
    for (const auto& [node, depth] : std::exchange(next_round_, {})) {
        if (!reachable_[node]) continue;
        if (fabric_[node].is_switch()) {
            inspect_switch(node, depth);
            continue;
        }
        for (const PortRef port : fabric_.linked_ports(node)) {
            read_description(port);
            read_end_port(port, [this, port, depth = depth] {
                if (port == fabric_.local) examine_link(port, depth);
            });
        }
    }
}

void Discovery::end_round() {
    const std::map<NodeId, Depth> inspected = std::exchange(this_round_, {});
    probed_ends_.clear();
    // The two ends of a link are read at different times, and the link may have changed in between.
    for (const PortRef far : std::exchange(found_ends_, {}))
        if (fabric_[far].peer && fabric_[far].state() == PortState::down) queue(far.node, Depth::ports);
    if (findings_.changed) renew_routes();
    for (const auto& [node, route] : silent_) {
        const auto depth = inspected.find(node);
        queue(node, depth == inspected.end() ? Depth::ports : std::max(depth->second, Depth::ports));
        if (reachable_[node] && fabric_[node].route == route) judge_silent_switch(node);
    }
    if (!std::exchange(silent_, {}).empty() && findings_.changed) renew_routes();
}

/// Blames first the way there, then the last cable, and only then the switch.
void Discovery::judge_silent_switch(NodeId node) {
    const std::vector<PortRef> way = ports_towards(fabric_, node);
    if (way.empty()) {
        findings_.has_link = false;
        return;
    }
    if (std::ranges::any_of(way, [&](PortRef port) { return silent_.contains(port.node); })) return;
    const unsigned silences = ++silences_[node];
    const std::string name = fabric_[node].name();
    if (silences == 1) {
        for (const PortRef port : way) queue(port.node, Depth::ports);
        // If it has lost its power, its neighbours know, but their traps may have been routed through it.
        for (const PortRef port : fabric_.linked_ports(node))
            if (fabric_.is_trunk(port)) queue(fabric_[port].peer.node, Depth::poll);
    } else if (way.back() == fabric_.local) {
        exclude_peer(way.back(), fmt::format("switch {} does not answer; reset it if this lasts", name));
    } else if (silences == 2) {
        for (const PortRef port : way) context_.quarantine.suspect(context_.place(port));
        hold_cable(way.back());
    } else {
        leave_out_silent_switch(node);
    }
}

void Discovery::leave_out_silent_switch(NodeId id) {
    const Node& node = fabric_[id];
    for (const PortRef port : fabric_.linked_ports(id)) release_cable(port, DeviceFault::loses_smps);
    if (node.likely_lft() && node.has_active_link())
        return keep_silent({id, 0},
                           fmt::format("switch {} does not answer, and is routed around where there is another "
                                       "way; reset it if this lasts",
                                       node.name()));
    const std::string description =
        fmt::format("switch {} does not answer, and is left out; reset it if this lasts", node.name());
    for (const PortRef port : fabric_.linked_ports(id)) {
        const PortRef peer = fabric_[port].peer;
        if (peer && peer.node != id && fabric_[peer.node].is_switch()) exclude_peer(peer, description);
    }
}

void Discovery::renew_routes() {
    std::vector<std::pair<NodeId, Route>> before;
    if (!batch_.idle())
        for (const auto& [node, depth] : this_round_) before.emplace_back(node, fabric_[node].route);
    std::vector<bool> was_at_limit;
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
void Discovery::review_hop_limit(const std::vector<bool>& was_at_limit) {
    for (NodeId node = 0; node < was_at_limit.size(); ++node) {
        if (!reachable_[node] || was_at_limit[node] != fabric_[node].route.can_grow()) continue;
        for (unsigned number = 1; number <= fabric_[node].port_count(); ++number)
            context_.quarantine.release({{fabric_[node].guid, number}, DeviceFault::unusable_peer});
        queue(node, Depth::ports);
    }
}

/// A device that was out of reach may have been restarted or reprogrammed.
void Discovery::forget(NodeId node) {
    findings_.changed = true;
    for (const PortRef port : fabric_.linked_ports(node)) {
        for (const DeviceFault fault : {DeviceFault::silent, DeviceFault::loses_smps}) release_cable(port, fault);
        fabric_.unlink(port);
    }
    for (Port& port : fabric_[node].ports) port = {};
    fabric_[node].lft = fabric_[node].presumed_lft = nullptr;
    context_.quarantine.release({context_.place({node, 0}), DeviceFault::silent});
    for (unsigned number = 1; number <= fabric_[node].port_count(); ++number)
        context_.quarantine.release({{fabric_[node].guid, number}, DeviceFault::unusable_peer});
}

}  // namespace weft
