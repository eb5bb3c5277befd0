// The traffic from all hosts to one destination.
#pragma once

#include "routing/sdk/engine_api.hpp"

namespace weft::routing {

struct TreeFlows {
    /// The switches without the root, each before the one that it forwards to.
    std::vector<SwitchId> order;
    /// By switch, how many hosts' traffic passes through it.
    std::vector<std::uint32_t> flows;

    void count(const Graph& graph, const InTree& tree);

private:
    std::vector<std::uint32_t> children_;
};

/// By link, the host pairs that the routes to first LIDs send over it.
std::vector<std::int64_t> count_link_loads(const Graph& graph, const Result& routes);
/// The most of `loads`, as if each link were of the fastest kind.
float worst_weighted_load(const Graph& graph, std::span<const std::int64_t> loads);

}  // namespace weft::routing
