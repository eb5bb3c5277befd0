// Dimension-order paths on a grid that may be damaged, and the SLs and VLs that keep them free of credit loops.
#pragma once

#include "routing/algo/grid/grid.hpp"
#include "routing/sdk/engine_api.hpp"

namespace weft::routing {

/// What keeps the rings of one dimension from deadlocking, by choosing bit 0 of the VL.
enum class RingGuard {
    none,
    /// One bit of the SL says that the path would cross the dateline if nothing had failed.
    dateline,
    /// Hops that go straight on have a VL of their own. That needs no SL, and is enough for rings of up to 6. On
    /// longer ones a path may cross the dateline only with its first or last hop in the ring, so that VL has no cycle.
    straight_on,
};

struct Lanes {
    struct Rule {
        RingGuard guard = RingGuard::none;
        unsigned sl_bit = 0;
    };
    /// By dimension.
    std::vector<Rule> rules;
    /// Bit 1 of the VL marks the hop after a turn against the order of dimensions.
    bool marks_back_turns = false;
    /// Bit 3 of the SL chooses between VLs 0-3 and 4-7.
    bool has_two_levels = false;

    bool uses(RingGuard guard) const;
    /// The same in both directions, whatever has failed.
    unsigned path_sl(const Grid& grid, SwitchId from, SwitchId to) const;
    /// Between two dimensions. WEFT_NONE stands for a port that leads to no switch.
    unsigned vl(unsigned in, unsigned out, unsigned sl) const;
};

/// The first step between two different switches. No ring may be cut in two. Throws if missing switches bar the way.
///
/// A broken ring is travelled the long way round. If the switch where the path would turn is missing, it turns one
/// step early, and then turns back against the order of dimensions.
Direction next_step(const Grid& grid, const Lanes& lanes, SwitchId from, SwitchId to);

}  // namespace weft::routing
