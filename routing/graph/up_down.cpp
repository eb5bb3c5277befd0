#include "routing/graph/up_down.hpp"

#include <algorithm>

#include "routing/graph/multicast.hpp"
#include "routing/graph/turns.hpp"

namespace weft::routing {
namespace {

constexpr std::size_t kMostPivots = 4;

/// The switches to try on top of the second orientation: those below the most roots and links come first.
std::vector<SwitchId> find_pivots(const Orientation& orientation) {
    const Graph& graph = orientation.graph();
    std::vector<double> paths_to_roots(graph.switches.size());
    for (const SwitchId id : orientation.top_down()) {
        paths_to_roots[id] = orientation.up(id).empty();
        for (const Hop parent : orientation.up(id)) paths_to_roots[id] += paths_to_roots[parent.to];
    }
    std::vector<SwitchId> pivots = graph.switches_with_hosts();
    if (pivots.empty()) pivots = orientation.top_down();
    std::ranges::stable_sort(pivots, std::greater(), [&](SwitchId id) { return paths_to_roots[id]; });
    pivots.resize(std::min(pivots.size(), kMostPivots));
    return pivots;
}

NextHops hops_with_detours(const Orientation& orientation, const Orientation& second, SwitchId target) {
    NextHops hops = up_down_hops(orientation, target);
    if (hops.is_complete()) return hops;
    const NextHops detours = up_down_hops(second, target);
    for (const SwitchId id : detours.order())
        if (!hops.reaches(id)) hops.add_nearest(id, detours.from(id));
    return hops;
}

bool has_credit_loop(const Graph& graph, const Result& result, const InTree& multicast) {
    const TurnGraph turns(graph);
    TurnSet used(turns);
    used.add_host_routes(result);
    used.add_broadcast(multicast);
    return used.has_cycle();
}

void publish(const Orientation& orientation, const InTree& multicast, const std::string& explanation, Result& result) {
    for (const SwitchId root : orientation.roots()) result.add_root(root);
    result.set_multicast_tree(multicast);
    result.explain(explanation);
}

}  // namespace

void route_up_down(const Orientation& orientation, const std::string& description, const TableFiller& fill,
                   Result& result) {
    const Graph& graph = orientation.graph();
    const InTree multicast = multicast_tree(orientation);
    const std::uint64_t detoured = orientation.host_pairs_without_path();
    // Where one switch is above all hosts, neither their unicast nor their multicast takes a forbidden turn.
    const bool surely_safe = std::ranges::max(orientation.hosts_below()) == graph.host_count();
    const std::vector<SwitchId> pivots = find_pivots(orientation);
    for (const SwitchId pivot : pivots) {
        const Orientation second = orient_from_roots(graph, std::span(&pivot, 1));
        fill([&](SwitchId target) { return hops_with_detours(orientation, second, target); });
        if (surely_safe || !has_credit_loop(graph, result, multicast)) {
            const std::string remark = detoured ? fmt::format("; {} host pairs take a detour", detoured) : "";
            return publish(orientation, multicast, description + remark, result);
        }
        // Another pivot changes nothing for hosts unless they take detours.
        if (detoured == 0) break;
    }
    const Orientation single = orient_from_roots(graph, std::span(pivots).first(1));
    fill([&](SwitchId target) { return up_down_hops(single, target); });
    publish(single, multicast_tree(single),
            fmt::format("{}, but ranked from {} alone to avoid a credit loop", description,
                        graph.switches[pivots.front()].name),
            result);
}

}  // namespace weft::routing
