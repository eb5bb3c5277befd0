// Dijkstra's search from a destination, taking a link only if the turns of the path leave its layer without a cycle.
//
// That can strand a switch. So the turns of one spanning tree, the escape tree, are reserved in every layer. The way
// of a stranded switch along that tree is pinned, and the search starts again around what is pinned.
#pragma once

#include "plugins/nue/best_offers.hpp"
#include "routing/algo/layered/acyclic_turns.hpp"
#include "routing/algo/layered/lane_graph.hpp"
#include "routing/algo/layered/layers.hpp"

namespace weft::routing {

class TreeSearch {
public:
    TreeSearch(const Graph& graph, const PairLayers& pair_layers, TurnLanes lanes, InTree escape);

    /// Finds routes from every switch, given a positive cost for each link. Their turns stay in the layers.
    const InTree& find(SwitchId target, std::span<const float> costs);
    /// The switches of the last tree, each after the one that it forwards to.
    const std::vector<SwitchId>& order() const { return order_; }

private:
    using TurnFilter = std::function<bool(LinkId in, LinkId out)>;

    void reserve(const TurnFilter& wanted, AcyclicTurns& reserved) const;
    bool grow(std::span<const float> costs);
    void join(SwitchId id, float cost, std::span<const float> costs);
    Offer offer_of(SwitchId id, LinkId link, std::span<const float> costs) const;
    bool admit(LinkId link);
    void reroot_escape_tree();
    void pin(SwitchId id);

    const Graph& graph_;
    const PairLayers& pair_layers_;
    LaneGraph lanes_;
    TurnGraph turns_;
    std::vector<AcyclicTurns> layers_;
    /// Directed towards the target.
    InTree escape_;

    SwitchId target_ = 0;
    InTree tree_;
    std::vector<std::uint8_t> pinned_, joined_;
    std::vector<SwitchId> order_;
    BestOffers offers_;
    /// By switch.
    std::vector<float> distances_;
    /// By link, in this search.
    std::vector<std::uint8_t> refused_;
    std::vector<AcyclicTurns::Turn> path_;
};

}  // namespace weft::routing
