// Picks among candidate links so that end-to-end load is even.
//
// Flows to one host never compete, because that host's own link takes only one at a time. So a destination is routed
// against the load of the other destinations alone, which keeps its flows together and out of the others' way. Doing
// that again and again for each destination converges. Last, traffic is split where that lowers the worst link's load.
#pragma once

#include "routing/sdk/destinations.hpp"
#include "routing/sdk/link_loads.hpp"

namespace weft::routing {

class Balancer {
public:
    Balancer(const Graph& graph, NextHopRule rule, Result& result);

    /// Counts the routes that the result already has to the first LIDs of `hosts`. They must follow the rule.
    void adopt(const Destinations& hosts);
    /// Routes the first LIDs of `hosts`, each around the load so far.
    void place(const Destinations& hosts);
    /// Reroutes hosts that have been adopted or placed. The effort is bounded by the fabric's size, not by a clock.
    void improve(const Destinations& hosts);
    /// Routes what is left once all `hosts` have their first LIDs: their further LIDs, switches and aggregation nodes.
    void finish(const Destinations& hosts);
    LinkLoads& loads() { return loads_; }

private:
    const NextHops& hops_to(const weft_endpoint& host);
    std::size_t affordable_passes(const Destinations& hosts) const;
    bool choose_cheapest(const NextHops& hops);
    std::size_t reroute(const Destinations& hosts);
    void lower_worst_load(const Destinations& hosts);
    void place_further_lid(const weft_endpoint& host, unsigned offset);

    const Graph& graph_;
    NextHopRule rule_;
    Result& result_;
    LinkLoads loads_;
    NextHops hops_;
    InTree tree_;
    std::vector<float> costs_;
};

/// Fills `tree` without regard to load. Different values of `variant` spread over the candidates.
void choose_any(const NextHops& hops, unsigned variant, InTree& tree);

/// Routes the LIDs of switches and aggregation nodes, without regard to load.
void route_management_lids(const Graph& graph, const NextHopRule& rule, Result& result);

/// Routes every LID by `rule`.
void route_balanced(const Graph& graph, const Options& options, const NextHopRule& rule, Result& result);

}  // namespace weft::routing
