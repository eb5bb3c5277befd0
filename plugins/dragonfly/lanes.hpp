// A packet travels on VL 1 from a global link to the next switch of that group, and otherwise on VL 0.
#pragma once

#include "routing/algo/dragonfly/groups.hpp"
#include "routing/sdk/turns.hpp"

namespace weft::routing {

/// Sets the maps, which are alike for all SLs.
void set_lanes(const Graph& graph, const Groups& groups, Result& result);

/// The VL that those maps give on `out`.
unsigned vl_after(const Graph& graph, const Groups& groups, LinkId in, LinkId out);

/// The turns that traffic between hosts takes, by VL. Intact, they have no cycle; detours may close one.
class LaneTurns {
public:
    /// Without `two_lanes`, everything stays on VL 0.
    LaneTurns(const TurnGraph& turns, const Groups& groups, bool two_lanes);

    void add_paths_from_hosts(const NextHops& hops);
    void add_broadcast(const InTree& tree);
    bool has_cycle() const;

private:
    /// Twice the link, plus the VL.
    using Channel = std::uint32_t;

    Channel channel_after(LinkId in, LinkId out) const;
    std::size_t turn(Channel in, LinkId out) const { return turns_.turn(in / 2, out) * 2 + in % 2; }
    /// Follows all traffic from hosts over the links given.
    void spread(const std::vector<std::vector<LinkId>>& links_by_switch);

    const TurnGraph& turns_;
    const Graph& graph_;
    const Groups& groups_;
    bool two_lanes_;
    std::vector<bool> used_;
};

}  // namespace weft::routing
