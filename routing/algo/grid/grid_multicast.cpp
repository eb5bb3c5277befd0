#include "routing/algo/grid/grid_multicast.hpp"

#include <cstdlib>

namespace weft::routing {
namespace {

constexpr std::size_t kMostRoots = 32;

class TreeBuilder {
public:
    TreeBuilder(const Grid& grid, SwitchId root)
        : grid_(grid), tree_(grid.graph.switches.size(), WEFT_NONE), members_{root} {}

    /// Unicast enters a row that lacks a switch by turning back. If multicast followed that row, it could carry the
    /// dependency on to the root and round the gap. With `avoid_gaps`, such a row's switches hang on from the side.
    InTree build(bool avoid_gaps) && {
        unsigned last = 0;
        for (const unsigned dimension : grid_.shape.dimensions())
            if (grid_.shape.axes()[dimension].radix > 1) last = dimension;
        for (const unsigned dimension : grid_.shape.dimensions()) {
            for (const SwitchId start : std::vector(members_)) {
                if (avoid_gaps && dimension == last && row_has_gap(start, dimension)) continue;
                grow(start, forward(dimension));
                grow(start, backward(dimension));
            }
        }
        attach_rest({0U, forward(last)});
        attach_rest(grid_.shape.directions());
        return std::move(tree_);
    }

private:
    void attach_rest(Ids directions) {
        // NOLINTNEXTLINE(modernize-loop-convert): the list grows meanwhile.
        for (std::size_t next = 0; next < members_.size(); ++next)
            for (const Direction direction : directions) attach(members_[next], direction);
    }

    bool row_has_gap(SwitchId id, unsigned dimension) const {
        return grid_.reach(id, forward(dimension)) + grid_.reach(id, backward(dimension)) + 1 <
               grid_.shape.axes()[dimension].radix;
    }

    void grow(SwitchId at, Direction direction) {
        const unsigned radix = grid_.shape.axes()[dimension_of(direction)].radix;
        const unsigned here = grid_.coordinates(at)[dimension_of(direction)];
        unsigned steps = grid_.reach(at, direction);
        if (steps == radix) steps = is_forward(direction) ? radix - 1 - here : here;
        for (; steps > 0; --steps, at = grid_.neighbour(at, direction)) attach(at, direction);
    }

    void attach(SwitchId parent, Direction direction) {
        const SwitchId child = grid_.neighbour(parent, direction);
        if (child == WEFT_NONE || child == members_.front() || tree_[child] != WEFT_NONE) return;
        tree_[child] = grid_.links(child, opposite(direction)).front();
        members_.push_back(child);
    }

    const Grid& grid_;
    InTree tree_;
    std::vector<SwitchId> members_;
};

/// The best first: those that share no coordinate with a missing switch, above all in the later dimensions, and then
/// the most central.
std::vector<SwitchId> rank_roots(const Grid& grid) {
    const Shape& shape = grid.shape;
    std::vector<std::vector<bool>> has_gap;
    for (const Axis& axis : shape.axes()) has_gap.emplace_back(axis.radix);
    for (Place place = 0; place < shape.place_count(); ++place)
        if (grid.switch_at(place) == WEFT_NONE)
            for (const unsigned dimension : shape.dimensions())
                has_gap[dimension][shape.coordinate(place, dimension)] = true;
    std::vector<SwitchId> roots(grid.graph.switch_ids().begin(), grid.graph.switch_ids().end());
    std::ranges::stable_sort(roots, {}, [&](SwitchId id) {
        std::pair<unsigned, int> cost;
        for (const unsigned dimension : shape.dimensions()) {
            const unsigned here = grid.coordinates(id)[dimension];
            cost.first |= has_gap[dimension][here] ? 1U << dimension : 0;
            cost.second += std::abs(static_cast<int>(here - shape.axes()[dimension].radix / 2));
        }
        return cost;
    });
    roots.resize(std::min(roots.size(), kMostRoots));
    return roots;
}

}  // namespace

InTree grid_multicast_tree(const Grid& grid) { return TreeBuilder(grid, rank_roots(grid).front()).build(false); }

InTree find_safe_multicast_tree(const Grid& grid, const GridDependencies& unicast) {
    SwitchId on_loop = 0;
    for (const SwitchId root : rank_roots(grid)) {
        for (const bool avoid_gaps : {true, false}) {
            InTree tree = TreeBuilder(grid, root).build(avoid_gaps);
            GridDependencies all = unicast;
            all.add_broadcast(tree);
            on_loop = all.find_loop();
            if (on_loop == WEFT_NONE) return tree;
        }
    }
    fail("with these switches missing, multicast would close a credit loop through {}",
         grid.graph.switches[on_loop].name);
}

}  // namespace weft::routing
