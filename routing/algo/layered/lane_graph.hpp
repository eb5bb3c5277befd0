// The lanes of a fabric whose SL2VL maps choose a VL by the two ports of a turn, alike for all SLs.
#pragma once

#include <functional>

#include "routing/graph/graph.hpp"

namespace weft::routing {

/// A packet starts on VL 0. The default keeps it there.
struct TurnLanes {
    unsigned count = 1;
    /// The VL on `out`, below `count`.
    std::function<unsigned(LinkId in, LinkId out)> vl;
    /// If set, the turns that most paths should keep to. They are reserved first, and all others cost more.
    std::function<bool(LinkId in, LinkId out)> is_usual;
    /// If not empty, a spanning tree whose turns agree with the usual ones.
    InTree escape;
};

/// A graph in which each link of the fabric appears once per VL, so that turns between lanes are turns between links.
class LaneGraph {
public:
    LaneGraph(const Graph& fabric, TurnLanes lanes);
    LaneGraph(const LaneGraph&) = delete;
    LaneGraph& operator=(const LaneGraph&) = delete;

    const Graph& graph() const { return graph_; }
    const TurnLanes& rules() const { return lanes_; }
    /// The lane of a packet that starts on `link`.
    LinkId first(LinkId link) const { return link * lanes_.count; }
    LinkId after(LinkId in, LinkId out) const { return first(out) + (lanes_.count > 1 ? lanes_.vl(in, out) : 0); }

private:
    weft_fabric multiply(const Graph& fabric);

    TurnLanes lanes_;
    std::vector<weft_switch> switches_;
    std::vector<weft_link> links_;
    Graph graph_;
};

}  // namespace weft::routing
