// The turns of one VL, kept free of cycles as they are added. Every used turn leads to a higher place, so a turn that
// does too costs nothing. Any other is searched from both its ends at once: the two searches meet if it closes a
// cycle, and otherwise the links of the one that ends first move out of the way. The proof has a
// checker of its own, so that a fault here cannot pass there too.
#pragma once

#include "routing/sdk/turns.hpp"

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

    /// Places have gaps between them, and need not differ.
    using Place = std::int64_t;

    /// The search along the turns, or against them.
    struct Side {
        /// Makes places rise in this side's direction.
        Place sign;
        /// By link.
        std::vector<std::vector<LinkId>> neighbours;

        std::vector<LinkId> found;
        std::size_t visited = 0;
        std::size_t effort = 0;
        /// Times `sign`: the place that `found` has to pass, and the nearest one that it must not reach.
        Place bound = 0;
        Place limit = 0;
        std::uint64_t mark = 0;
    };

    State& state(Turn turn) { return states_[turns_.turn(turn.in, turn.out)]; }
    bool make_room(Turn turn);
    void start(Side& side, LinkId from, LinkId towards);
    bool advance(Side& side, std::uint64_t other_mark);
    bool move_past_bound(Side& side);
    void space_evenly();

    const TurnGraph& turns_;
    std::vector<State> states_;
    Side ahead_{1};
    Side behind_{-1};
    /// By link.
    std::vector<Place> places_;
    std::vector<std::uint64_t> marks_;
    std::uint64_t last_mark_ = 0;
    std::vector<Turn> added_;
};

}  // namespace weft::routing
