#include "routing/algo/tree/up_down.hpp"

#include <algorithm>

#include "routing/algo/tree/multicast.hpp"
#include "routing/sdk/turns.hpp"

namespace weft::routing {
namespace {

constexpr std::size_t kMostPivots = 3;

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

/// All but those from down to up, and those straight back, which no shortest path takes.
TurnSet legal_turns(const Orientation& orientation, const TurnGraph& turns) {
    const Graph& graph = orientation.graph();
    TurnSet legal(turns);
    const auto allow = [&](std::span<const Hop> neighbours, std::span<const Hop> outs) {
        for (const Hop back : neighbours) {
            const LinkId in = graph.links[back.link].reverse;
            for (const Hop out : outs)
                if (out.to != back.to) legal.add(in, out.link);
        }
    };
    for (const SwitchId id : graph.switch_ids()) {
        allow(orientation.down(id), orientation.up(id));
        allow(orientation.down(id), orientation.down(id));
        allow(orientation.up(id), orientation.down(id));
    }
    return legal;
}

}  // namespace

UpDown::UpDown(Orientation wanted) : orientation_(std::move(wanted)) {
    const Graph& graph = orientation_.graph();
    // Where one switch is above all hosts, neither their unicast nor their multicast takes a forbidden turn.
    const bool surely_safe = std::ranges::max(orientation_.hosts_below()) == graph.host_count();
    const std::uint64_t pairs = orientation_.host_pairs_without_path();
    if (pairs > 0) remark_ = fmt::format("; {} host pairs take a detour", pairs);
    const std::vector<SwitchId> pivots = find_pivots(orientation_);
    for (const SwitchId pivot : pivots) {
        detours_ = orient_from_root(graph, pivot);
        multicast_ = multicast_tree(orientation_, pivot);
        if (surely_safe || !may_deadlock(pairs > 0)) return;
    }
    orientation_ = orient_from_root(graph, pivots.front());
    detours_.reset();
    multicast_ = multicast_tree(orientation_, pivots.front());
    remark_ = fmt::format("; ranked from {} alone, to rule out a credit loop", graph.switches[pivots.front()].name);
}

NextHops UpDown::hops_to(SwitchId target) const {
    NextHops hops = up_down_hops(orientation_, target);
    if (hops.is_complete()) return hops;
    const NextHops detours = up_down_hops(*detours_, target);
    for (const SwitchId id : detours.order())
        if (!hops.reaches(id)) hops.add_nearest(id, detours.from(id));
    return hops;
}

bool UpDown::may_deadlock(bool has_detours) const {
    const Graph& graph = orientation_.graph();
    const TurnGraph turns(graph);
    // Most trees are safe even with every legal turn, and that is much quicker to see.
    if (!has_detours) {
        TurnSet legal = legal_turns(orientation_, turns);
        legal.add_broadcast(multicast_);
        if (!legal.has_cycle()) return false;
    }
    TurnSet used(turns);
    for (const SwitchId target : graph.switches_with_hosts()) used.add_paths_from_hosts(hops_to(target));
    used.add_broadcast(multicast_);
    return used.has_cycle();
}

void UpDown::describe(const std::string& description, Result& result) const {
    for (const SwitchId root : orientation_.roots()) result.add_root(root);
    result.set_multicast_tree(multicast_);
    result.explain(description + remark_);
}

}  // namespace weft::routing
