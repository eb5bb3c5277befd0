#pragma once

#include "routing/graph/engine_api.hpp"
#include "routing/graph/next_hops.hpp"

namespace weft::routing {

/// Gives one host after another the least used way up to a root, and leads the other switches onto it. On a full tree,
/// with hosts in topological order, the links chosen are the digits of the host's number, so shifts never collide.
class MainPaths {
public:
    MainPaths(const Orientation& orientation, NextHopRule rule);

    /// The routes to one more host on `leaf`. They follow the rule, and are valid until the next call.
    const InTree& route_next_host(SwitchId leaf);
    /// The candidates for the last host.
    const NextHops& hops() const { return hops_; }

private:
    void aim_at(SwitchId leaf);
    void climb();
    void gather();
    float usage(LinkId link) const { return static_cast<float>(hosts_over_[link] + 1) * graph_.slowness(link); }

    const Orientation& orientation_;
    const Graph& graph_;
    NextHopRule rule_;
    NextHops hops_;
    /// By link: whether it is among `hops_`.
    std::vector<std::uint8_t> allowed_;
    /// By switch: the first root above it. This orders parents alike in all subtrees, however they are cabled.
    std::vector<SwitchId> plane_;
    std::vector<std::uint32_t> hosts_over_;
    std::vector<std::uint32_t> paths_through_;
    std::uint32_t host_number_ = 0;
    InTree tree_;
    /// The main path, then the switches that have been led onto it.
    std::vector<SwitchId> joined_;
    /// By switch: the number of the last host for which it was among them.
    std::vector<std::uint32_t> joined_for_;
};

}  // namespace weft::routing
