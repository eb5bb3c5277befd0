// A packet travels on VL 1 for the hop after a global link. Detours within a group have VL 2, from one local link to
// the next. All else is on VL 0.
#pragma once

#include "routing/algo/dragonfly/groups.hpp"
#include "routing/algo/layered/lane_graph.hpp"
#include "routing/sdk/turns.hpp"

namespace weft::routing {

constexpr unsigned kDragonflyVls = 3;

/// Sets the maps, which are alike for all SLs.
void set_lanes(const Graph& graph, const DragonflyGroups& groups, Result& result);

/// The lanes that those maps give, with the turns of minimal paths as the usual ones. Refers to both arguments.
TurnLanes turn_lanes(const Graph& graph, const DragonflyGroups& groups);

/// The turns that traffic between hosts takes, by VL. Intact, they have no cycle; detours may close one.
class LaneTurns {
public:
    /// Without `has_maps`, everything stays on VL 0.
    LaneTurns(const TurnGraph& turns, const DragonflyGroups& groups, bool has_maps);

    void add_paths_from_hosts(const NextHops& hops);
    void add_broadcast(const InTree& tree);
    bool has_cycle() const;

private:
    static constexpr unsigned kVls = kDragonflyVls;
    /// The link times the number of VLs, plus the VL.
    using Channel = std::uint32_t;

    Channel channel_after(LinkId in, LinkId out) const;
    std::size_t turn(Channel in, LinkId out) const { return turns_.turn(in / kVls, out) * kVls + in % kVls; }
    /// Follows all traffic from hosts over the links given.
    void spread(const std::vector<std::vector<LinkId>>& links_by_switch);

    const TurnGraph& turns_;
    const Graph& graph_;
    const DragonflyGroups& groups_;
    bool has_maps_;
    std::vector<bool> used_;
};

}  // namespace weft::routing
