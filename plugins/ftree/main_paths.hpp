#pragma once

#include "routing/sdk/engine_api.hpp"
#include "routing/sdk/next_hops.hpp"

namespace weft::routing {

/// Gives one host after another the least used way up to a root, and leads the other switches onto it. On a full tree,
/// with hosts in topological order, the links chosen are the digits of the host's number, so shifts never collide.
class MainPaths {
public:
    /// Hosts of one leaf that follow each other, with what can be worked out before it is their turn.
    struct Batch {
        /// `first` is the number of the first host, counted from 1.
        Batch(const Graph& graph, NextHops to_leaf, std::uint32_t first, std::size_t hosts);

        NextHops hops;
        /// By link: whether it is among `hops`.
        std::vector<std::uint8_t> allowed;
        /// The routes to each host. They follow `hops`.
        std::vector<InTree> trees;
    };

    explicit MainPaths(const Orientation& orientation);

    /// Lays the main paths of the next hosts into their trees.
    void route(Batch& batch);

private:
    void climb(const Batch& batch, InTree& tree);
    void gather(const Batch& batch, InTree& tree);
    float usage(LinkId link) const { return static_cast<float>(hosts_over_[link] + 1) * graph_.slowness(link); }

    const Orientation& orientation_;
    const Graph& graph_;
    /// By switch, its children, each with its link up to it.
    std::vector<std::vector<Hop>> children_;
    /// By switch: the first root above it. This orders parents alike in all subtrees, however they are cabled.
    std::vector<SwitchId> plane_;
    std::vector<std::uint32_t> hosts_over_;
    std::vector<std::uint32_t> paths_through_;
    std::uint32_t host_number_ = 0;
    /// The main path, then the switches that have been led onto it.
    std::vector<SwitchId> joined_;
    /// By switch: the number of the last host for which it was among them.
    std::vector<std::uint32_t> joined_for_;
};

}  // namespace weft::routing
