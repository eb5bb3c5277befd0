#include "routing/algo/grid/grid_paths.hpp"

namespace weft::routing {
namespace {

/// Shortest paths on a ring up to this size leave a gap in the chain of hops that go straight on.
constexpr unsigned kLongestMinimalRing = 6;

/// Whether the shorter way between two coordinates is over the dateline. Opposite switches take turns, which spreads
/// their traffic over the ring, and use the same half of it in both directions, which gives both the same SL.
bool crosses_dateline(const Axis& axis, unsigned from, unsigned to) {
    const unsigned low = std::min(from, to);
    const unsigned twice_apart = 2 * (std::max(from, to) - low);
    return axis.wraps && (twice_apart > axis.radix || (twice_apart == axis.radix && low % 2 == 1));
}

/// The paths that may not cross load the middle of the ring, so opposite switches cross wherever they may.
bool goes_over_dateline(const Axis& axis, RingGuard guard, unsigned from, unsigned to) {
    if (guard != RingGuard::straight_on || axis.radix <= kLongestMinimalRing) return crosses_dateline(axis, from, to);
    const auto [low, high] = std::minmax(from, to);
    return 2 * (high - low) >= axis.radix && (low == 0 || high == axis.radix - 1);
}

/// The step along one ring towards a coordinate, or WEFT_NONE right before the gap in which that coordinate lies.
Direction step_along(const Grid& grid, const Lanes& lanes, SwitchId from, unsigned dimension, unsigned target) {
    const Axis& axis = grid.shape.axes()[dimension];
    const unsigned here = grid.coordinates(from)[dimension];
    const bool crosses = goes_over_dateline(axis, lanes.rules[dimension].guard, here, target);
    const Direction shorter = (target > here) != crosses ? forward(dimension) : backward(dimension);
    const unsigned apart = std::max(here, target) - std::min(here, target);
    const unsigned steps = crosses ? axis.radix - apart : apart;
    if (steps <= grid.reach(from, shorter)) return shorter;
    if (axis.radix - steps <= grid.reach(from, opposite(shorter))) return opposite(shorter);
    return grid.reach(from, shorter) > 0 ? shorter : WEFT_NONE;
}

/// An early turn is best followed by a single step back into the row of the missing switch.
Direction choose_side(const Grid& grid, SwitchId from, Direction wanted, unsigned blocked, unsigned target) {
    const auto corner_beside = [&](Direction side) {
        return grid.switch_at(grid.shape.with_coordinate(grid.place(grid.neighbour(from, side)), blocked, target));
    };
    const auto leads_back = [&](Direction side) {
        const SwitchId beside = grid.neighbour(from, side);
        if (beside == WEFT_NONE || corner_beside(side) == WEFT_NONE) return false;
        return grid.neighbour(beside, forward(blocked)) == corner_beside(side) ||
               grid.neighbour(beside, backward(blocked)) == corner_beside(side);
    };
    const bool lacks_link = corner_beside(wanted) != WEFT_NONE && !leads_back(wanted);
    return lacks_link && leads_back(opposite(wanted)) ? opposite(wanted) : wanted;
}

}  // namespace

Direction next_step(const Grid& grid, const Lanes& lanes, SwitchId from, SwitchId to) {
    const auto here = grid.coordinates(from);
    const auto there = grid.coordinates(to);
    unsigned blocked = WEFT_NONE;
    for (unsigned dimension = 0; dimension < here.size(); ++dimension) {
        if (here[dimension] == there[dimension]) continue;
        const Direction step = step_along(grid, lanes, from, dimension, there[dimension]);
        if (step != WEFT_NONE)
            return blocked == WEFT_NONE ? step : choose_side(grid, from, step, blocked, there[blocked]);
        blocked = std::min(blocked, dimension);
    }
    fail("missing switches leave no way in dimension order from {} to {}", grid.graph.switches[from].name,
         grid.graph.switches[to].name);
}

bool Lanes::uses(RingGuard guard) const { return std::ranges::count(rules, guard, &Rule::guard) > 0; }

unsigned Lanes::path_sl(const Grid& grid, SwitchId from, SwitchId to) const {
    const auto here = grid.coordinates(from);
    const auto there = grid.coordinates(to);
    unsigned sl = 0;
    for (unsigned dimension = 0; dimension < here.size(); ++dimension)
        if (rules[dimension].guard == RingGuard::dateline &&
            crosses_dateline(grid.shape.axes()[dimension], here[dimension], there[dimension]))
            sl |= 1U << rules[dimension].sl_bit;
    return sl;
}

unsigned Lanes::vl(unsigned in, unsigned out, unsigned sl) const {
    const unsigned level = has_two_levels ? sl >> 3 : 0;
    if (out == WEFT_NONE) return level;
    const Rule& rule = rules[out];
    const bool is_guarded = rule.guard == RingGuard::dateline ? (sl >> rule.sl_bit & 1U) != 0
                                                              : rule.guard == RingGuard::straight_on && in == out;
    const bool turns_back = marks_back_turns && in != WEFT_NONE && in > out;
    return (is_guarded ? 1 : 0) + (turns_back ? 2 : 0) + 4 * level;
}

}  // namespace weft::routing
