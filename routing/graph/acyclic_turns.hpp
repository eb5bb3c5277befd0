// The turns of one VL, kept free of cycles as they are added (Pearce and Kelly). The links stand in a topological
// order: a turn that agrees with it costs nothing, and any other needs a search only between its two places.
#pragma once

#include "routing/graph/turns.hpp"

namespace weft::routing {

class AcyclicTurns {
public:
    struct Turn {
        LinkId in, out;
    };

    explicit AcyclicTurns(const TurnGraph& turns);

    /// Adds all of `wanted` or, if they would close a cycle, none.
    bool try_add(std::span<const Turn> wanted);
    /// Adds every turn between the links of a spanning tree. These have no cycle, so it must come first.
    void reserve_tree(const InTree& tree);

private:
    enum class State : std::uint8_t { unused, used, closes_cycle };

    State& state(Turn turn) { return states_[turns_.turn(turn.in, turn.out)]; }
    bool make_room(Turn turn);
    bool gather_ahead(Turn turn);
    void gather_behind(Turn turn);
    void reorder();

    const TurnGraph& turns_;
    std::vector<State> states_;
    /// By link: the used turns, and its place in the order.
    std::vector<std::vector<LinkId>> successors_, predecessors_;
    std::vector<std::uint32_t> places_;

    std::vector<std::uint64_t> seen_in_;
    std::uint64_t search_ = 0;
    std::vector<LinkId> ahead_, behind_;
    std::vector<std::uint32_t> freed_places_;
    std::vector<Turn> added_;
};

}  // namespace weft::routing
