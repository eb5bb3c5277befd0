#include "plugins/auto/grids.hpp"

#include "plugins/nue/nue.hpp"
#include "routing/algo/grid/grid_discovery.hpp"
#include "routing/algo/grid/grid_multicast.hpp"
#include "routing/algo/grid/grid_placement.hpp"
#include "routing/algo/grid/grid_routing.hpp"

namespace weft::routing {
namespace {

constexpr std::uint64_t kNoSettings = 0;
/// Entering a ring, going straight on, and turning against the order of dimensions.
constexpr unsigned kTorusLanes = 3;

bool try_dimension_order(const Graph& graph, const Layout& layout, Result& result) try {
    route_grid_on_sl0(graph, layout, result);
    return true;
} catch (const Error&) {
    return false;
}

/// Refers to `grid` and `lanes`.
TurnLanes turn_lanes_of(const Grid& grid, const Lanes& lanes) {
    const Graph& graph = grid.graph;
    unsigned count = 1;
    for (const weft_link& link : graph.links)
        if (lanes.uses(RingGuard::straight_on)) count = std::clamp<unsigned>(link.vls, count, kTorusLanes);
    const auto vl = [&](LinkId in, LinkId out) {
        return lanes.vl(grid.dimension(in), grid.dimension(out), 0) % std::max<unsigned>(graph.links[out].vls, 1);
    };
    const auto is_usual = [&](LinkId in, LinkId out) {
        return grid.dimension(in) <= grid.dimension(out) && graph.links[in].from != graph.to(out);
    };
    return {count, vl, is_usual, grid_multicast_tree(grid)};
}

}  // namespace

std::optional<Layout> find_grid(const Graph& graph, const Previous& previous) try {
    std::optional<Layout> layout = recall_layout(graph, previous, kNoSettings);
    return layout ? layout : discover_layout(graph);
} catch (const Error&) {
    return std::nullopt;
}

void route_any_grid(const Graph& graph, const Options& options, const Layout& layout,
                    const std::vector<Candidate>& others, Result& result) {
    const Grid grid(graph, layout);
    remember_layout(graph, layout, kNoSettings, result);
    // Here a host's routes follow from its place, whoever else is on.
    if (grid.is_whole() && try_dimension_order(graph, layout, result)) return;

    const Lanes lanes = lanes_on_sl0(grid.shape);
    const TurnLanes turn_lanes = turn_lanes_of(grid, lanes);
    const auto search_paths = [&](Result& draft) {
        route_nue(graph, turn_lanes, draft);
        draft.explain(grid.shape.name() + " in dimension order where that is safe, and with detours elsewhere");
        return true;
    };
    Contest contest(graph, options, turn_lanes);
    if (turn_lanes.count > 1) contest.settle_early();
    contest.hold_round({{"", [&](Result& draft) { return try_dimension_order(graph, layout, draft); }}});
    contest.hold_round({{"", search_paths}});
    contest.hold_round(others);
    contest.submit(result);
    // What is safe on one VL is safe under any maps.
    if (turn_lanes.count > 1) set_grid_maps(grid, lanes, result);
}

}  // namespace weft::routing
