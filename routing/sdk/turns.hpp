// A turn is the step from one link to a link that leaves its far switch: an edge of the channel dependency graph.
#pragma once

#include "routing/sdk/engine_api.hpp"
#include "routing/sdk/next_hops.hpp"

namespace weft::routing {

/// Numbers all possible turns densely, so that what is known of them fits flat arrays.
class TurnGraph {
public:
    explicit TurnGraph(const Graph& graph);

    const Graph& graph() const { return graph_; }
    std::size_t size() const { return size_; }
    /// The links that can follow `in`.
    Ids after(LinkId in) const { return graph_.links_from(graph_.links[in].to); }
    std::size_t turn(LinkId in, LinkId out) const { return base_[in] + out; }

private:
    const Graph& graph_;
    std::size_t size_ = 0;
    /// The number of a link's first turn, less the first link that can follow it.
    std::vector<std::int64_t> base_;
};

/// The turns that traffic takes on one VL.
class TurnSet {
public:
    explicit TurnSet(const TurnGraph& turns) : turns_(turns), used_(turns.size()) {}

    void add(LinkId in, LinkId out) { used_[turns_.turn(in, out)] = true; }
    bool contains(LinkId in, LinkId out) const { return used_[turns_.turn(in, out)]; }
    /// Adds every turn that the candidates allow to traffic from hosts.
    void add_paths_from_hosts(const NextHops& hops);
    /// Adds the turns of a multicast group of all hosts on `tree`.
    void add_broadcast(const InTree& tree);
    /// Whether there is a credit loop.
    bool has_cycle() const;

private:
    const TurnGraph& turns_;
    std::vector<std::uint8_t> used_;
};

}  // namespace weft::routing
