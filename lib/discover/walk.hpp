#pragma once

#include "discover/discovery.hpp"

namespace weft {

/// One discovery's way through the fabric: the nodes that SMPs reach, those to read next, and what it has seen.
class Walk {
public:
    Walk(Fabric& fabric, SweepContext context);

    Fabric& fabric() const { return fabric_; }
    const SweepContext& context() const { return context_; }
    Batch& batch() { return batch_; }
    Observation& seen() { return seen_; }
    /// Enters the node in one of the Delta's lists.
    void note_change(NodeId node, std::set<Guid> Delta::*list = &Delta::changed);

    /// For the next round.
    void queue(NodeId node, Depth depth) { next_round_[node] = std::max(next_round_[node], depth); }
    void take(Scope& scope);
    std::map<NodeId, Depth> start_round();
    void note_inspection(NodeId node, Depth depth) { this_round_[node] = std::max(this_round_[node], depth); }
    /// Returns the switches that were inspected.
    std::map<NodeId, Depth> end_round() { return std::exchange(this_round_, {}); }

    /// It is out of reach until `mark_reachable`.
    NodeId add_node(const Attribute& node_info);
    void mark_reachable(NodeId node) { reachable_[node] = true; }
    bool is_reachable(NodeId node) const { return reachable_[node]; }
    /// Gives the switches new directed routes, and forgets what those no longer reach.
    void renew_routes();
    /// A cable to a switch has been found.
    void note_new_way() { has_new_ways_ = true; }
    /// Hosts that have come change no route.
    bool has_stale_routes() const { return has_new_ways_ || context_.quarantine.has_new_costs(); }
    void remove_unreachable_nodes();

    bool is_silent(PortRef port) const;
    bool is_unreadable(PortRef port) const;
    void release_cable(PortRef port, DeviceFault fault);

private:
    void review_hop_limit(const std::vector<bool>& was_at_limit);
    void forget(NodeId node);

    Fabric& fabric_;
    SweepContext context_;
    Batch batch_;
    Observation seen_;
    std::vector<bool> reachable_;
    bool has_new_ways_ = false;
    std::map<NodeId, Depth> next_round_;
    /// A host is read over the cable that the model has for it, so its switch looks first who is there.
    std::vector<NodeId> round_after_;
    std::map<NodeId, Depth> this_round_;
};

}  // namespace weft
