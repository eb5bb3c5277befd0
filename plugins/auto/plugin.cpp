// Recognises the fabric and picks the best routing that is safe when every application sends on SL 0.
//
// A whole fabric gets the routing that is made for its shape. On a damaged one that routing is measured against a
// lower bound, and others are tried only while one of them could be better.
#include "plugins/auto/grids.hpp"
#include "plugins/dnup/dnup.hpp"
#include "plugins/dragonfly/dragonfly.hpp"
#include "plugins/dragonfly/lanes.hpp"
#include "plugins/ftree/fat_tree.hpp"
#include "plugins/minhop/minhop.hpp"
#include "plugins/nue/nue.hpp"
#include "plugins/sssp/sssp.hpp"
#include "routing/algo/layered/layered_paths.hpp"
#include "routing/algo/tree/up_down.hpp"
#include "routing/sdk/balancer.hpp"
#include "routing/sdk/hints.hpp"

namespace weft::routing {
namespace {

/// Hosts times links. On a larger fabric that is no sound tree, shortest paths all but surely have a credit loop.
constexpr std::size_t kLargestForShortestPaths = 4'000'000;

/// For an engine that takes any graph.
Candidate always(std::string preface, std::function<void(Result&)> route, bool may_deadlock = false) {
    const auto route_all = [route = std::move(route)](Result& draft) {
        route(draft);
        return true;
    };
    return {std::move(preface), route_all, may_deadlock};
}

/// Refers to `options` and `shape`.
std::vector<Candidate> for_any_graph(const TreeShape& shape, const Options& options, const std::string& finding) {
    const Graph& graph = shape.orientation.graph();
    const auto as_by = [&](std::string_view engine) { return fmt::format("{}; routed as by {}: ", finding, engine); };
    const auto route_updn = [&](Result& draft) {
        const UpDown paths(shape.orientation);
        route_balanced(graph, options, paths.rule(), draft);
        paths.describe(shape.description, draft);
    };
    std::vector<Candidate> all{always(as_by("updn"), route_updn),
                               always(as_by("dnup"), [&](Result& draft) { route_dnup(graph, options, draft); }),
                               always(as_by("nue"), [&](Result& draft) { route_nue(graph, 1, draft); })};
    if (graph.host_count() * graph.links.size() > kLargestForShortestPaths) return all;
    const auto minhop = [&](Result& draft) { route_minhop(shape, options, draft); };
    const auto sssp = [&](Result& draft) { route_sssp(shape, options, draft); };
    all.push_back(always(as_by("minhop"), minhop, true));
    all.push_back(always(as_by("sssp"), sssp, true));
    const auto lash = [&](Result& draft) {
        route_shortest(graph, {.balanced = true, .spread_lids = true}, Previous(nullptr), draft);
        draft.explain("one tree of shortest paths per switch, on 1 VL");
    };
    all.push_back(always(as_by("lash"), lash, true));
    return all;
}

/// While nearly all hosts have paths that climb and then descend, the other engines choose among the same ones.
bool is_sound(const Orientation& orientation) {
    constexpr std::uint64_t kPairsPerDetour = 2000;
    const std::uint64_t hosts = orientation.graph().host_count();
    return orientation.host_pairs_without_path() * kPairsPerDetour <= hosts * hosts;
}

void route_tree(const TreeShape& shape, const Options& options, Result& result) {
    const Graph& graph = shape.orientation.graph();
    const bool is_steered = shape.roots_given || steers_routes(options);
    if (shape.full_tree || is_steered || (!is_small(graph) && is_sound(shape.orientation)))
        return route_fat_tree(shape, options, result);
    Contest contest(graph, options);
    contest.hold_round({always("", [&](Result& draft) { route_fat_tree(shape, options, draft); })}, false);
    contest.hold_round(for_any_graph(shape, options, shape.description), false);
    contest.submit(result);
}

/// Dragonfly+ would pass for a tree too. With only two groups, it is one.
std::optional<DragonflyGroups> find_dragonfly(const Graph& graph, const TreeShape& shape) {
    if (!shape.objection.empty()) return find_groups(graph);
    if (shape.roots_given) return std::nullopt;
    auto groups = find_tree_groups(graph);
    return groups && groups->count() > 2 ? groups : std::nullopt;
}

void route_any_dragonfly(const TreeShape& shape, const DragonflyGroups& groups, const Options& options,
                         Result& result) {
    const Graph& graph = shape.orientation.graph();
    const auto minimal = [&](Result& routes) { return route_dragonfly(graph, groups, options, routes); };
    if (!is_small(graph) && is_whole(graph, groups) && minimal(result)) return;
    // Dragonfly+ does without maps for as long as it can.
    Contest contest(graph, options, groups.are_trees ? TurnLanes() : turn_lanes(graph, groups));
    contest.settle_early();
    contest.hold_round({{"", minimal}});
    contest.hold_round({always("", [&](Result& draft) { route_damaged_dragonfly(graph, groups, draft); })}, false);
    if (shape.objection.empty())
        contest.hold_round({always("", [&](Result& draft) { route_fat_tree(shape, options, draft); })});
    contest.hold_round(for_any_graph(shape, options, "a dragonfly that lacks many cables"));
    contest.submit(result);
    // What is safe on one VL is safe under any maps.
    if (!groups.are_trees) set_lanes(graph, groups, result);
}

void route(const Graph& graph, const Options& options, const Previous& previous, Result& result) {
    const TreeShape shape = rank_any_graph(graph, options);
    std::string finding = "no tree, dragonfly or grid";
    if (const std::optional<DragonflyGroups> groups = find_dragonfly(graph, shape)) {
        const std::string objection = lack_of_vls(graph, *groups);
        if (objection.empty()) return route_any_dragonfly(shape, *groups, options, result);
        finding = "a dragonfly, but " + objection;
    }
    if (shape.objection.empty()) return route_tree(shape, options, result);
    if (const std::optional<Layout> layout = find_grid(graph, previous))
        return route_any_grid(graph, options, *layout, for_any_graph(shape, options, layout->shape.name()), result);
    Contest contest(graph, options);
    contest.hold_round(for_any_graph(shape, options, finding));
    contest.submit(result);
}

}  // namespace
}  // namespace weft::routing

WEFT_ENGINE("auto", weft::routing::route)
