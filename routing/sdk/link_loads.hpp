#pragma once

#include "routing/sdk/engine_api.hpp"
#include "routing/sdk/next_hops.hpp"

namespace weft::routing {

/// How many pairs of hosts are routed over each link.
class LinkLoads {
public:
    /// `senders` counts the hosts of each switch.
    LinkLoads(const Graph& graph, std::vector<std::uint32_t> senders);

    /// The traffic from all senders to one destination.
    void add(const NextHops& hops, const InTree& tree) { change(hops, tree, 1); }
    void remove(const NextHops& hops, const InTree& tree) { change(hops, tree, -1); }
    void add(const LinkLoads& other);
    void add(LinkId link, std::int32_t pairs) { pairs_[link] += pairs; }
    /// By switch, how many senders' traffic to one destination passes through it.
    void count_flows(const NextHops& hops, const InTree& tree, std::vector<std::uint32_t>& flows) const;

    /// The load, with `extra` pairs, as if on the fastest kind of link.
    float weighted_load(LinkId link, std::int32_t extra = 0) const {
        return static_cast<float>(pairs_[link] + extra) * graph_->slowness(link);
    }
    float worst_weighted_load() const;
    /// Whether, between any two levels of the fabric, all links are equally loaded. Levels count from the hosts.
    bool is_even() const;

private:
    void change(const NextHops& hops, const InTree& tree, int sign);

    const Graph* graph_;
    std::vector<std::uint32_t> senders_;
    std::vector<std::int64_t> pairs_;
    std::vector<std::uint32_t> flows_;
};

}  // namespace weft::routing
