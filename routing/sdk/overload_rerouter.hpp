#pragma once

#include "routing/sdk/link_loads.hpp"

namespace weft::routing {

/// Takes traffic off the busiest links one switch at a time, so that a destination's traffic may be split.
class OverloadRerouter {
public:
    /// A link is overloaded when its weighted load is above `limit`.
    OverloadRerouter(const Graph& graph, LinkLoads& loads, float limit);

    /// Moves what it can of one destination's traffic from overloaded links to paths that stay within the limit.
    /// Returns whether `tree` has changed.
    bool reroute_overloads(const NextHops& hops, InTree& tree);

private:
    /// The best way on from a switch, as found by search number `search`.
    struct BestPath {
        std::uint64_t search = 0;
        float cost = 0;
        LinkId link = WEFT_NONE;
    };
    /// Whether a switch's path has an overloaded link, and if so, whether any switch up to there has another link.
    enum class Overload : std::uint8_t { none, unavoidable, after_a_choice };
    /// Holds until the tree changes.
    struct CachedOverload {
        std::uint64_t version = 0;
        Overload overload = Overload::none;
    };

    Overload overload_ahead(const NextHops& hops, const InTree& tree, SwitchId start);
    bool move(const NextHops& hops, InTree& tree, SwitchId start);
    void lift_flow_past(const InTree& tree, SwitchId at, std::int32_t flow);
    void add_flow(const InTree& tree, SwitchId start, SwitchId end, std::int32_t flow);
    float find_best_path(const NextHops& hops, const InTree& tree, SwitchId at, std::int32_t flow);

    const Graph& graph_;
    LinkLoads& loads_;
    float limit_;
    std::vector<std::uint32_t> flows_;
    std::vector<std::uint8_t> affected_;
    /// By switch, its place in `NextHops::order`, which falls along every path.
    std::vector<std::uint32_t> ranks_;
    std::vector<CachedOverload> cached_overloads_;
    std::vector<SwitchId> walked_;
    std::uint64_t version_ = 0;
    std::vector<BestPath> best_paths_;
    /// The first switch of its old path that still carries the flow being moved.
    SwitchId lifted_to_ = 0;
    std::uint64_t search_ = 0;
    std::uint64_t visits_ = 0;
    std::int32_t blocked_flow_ = 0;
};

/// No routing has a worst weighted load below this: each switch's hosts must talk to the others over its links.
float worst_load_lower_bound(const Graph& graph);

}  // namespace weft::routing
