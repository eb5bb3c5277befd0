#include "plugins/auto/contest.hpp"

#include <tbb/parallel_for.h>

#include "routing/algo/layered/detours.hpp"
#include "routing/algo/layered/route_turns.hpp"
#include "routing/algo/layered/tree_flows.hpp"
#include "routing/bound/load_bound.hpp"
#include "routing/sdk/hints.hpp"

namespace weft::routing {
namespace {

/// Hosts times links.
constexpr std::size_t kSmallFabric = 100'000;
/// Times the lower bound. No engine can be more than 5% better than the first.
constexpr float kNearBound = 1.05F;
constexpr float kFairlyNearBound = 1.5F;
/// Times the lower bound. Detours take turns that later repairs will need, so they stop at the load of a whole torus.
constexpr float kGoalOnLanes = 1.25F;
/// The earlier rounds know the fabric's shape, and do better on traffic other than all to all.
constexpr float kClearlyBetter = 1.04F;

}  // namespace

bool is_small(const Graph& graph) { return graph.host_count() * graph.links.size() <= kSmallFabric; }

Contest::Contest(const Graph& graph, const Options& options, TurnLanes lanes)
    : graph_(graph),
      lanes_(std::move(lanes)),
      allows_detours_(!steers_routes(options)),
      bound_(static_cast<float>(least_worst_load(graph))),
      good_enough_(bound_ * kNearBound) {}

void Contest::settle_early() {
    if (!is_small(graph_)) good_enough_ = bound_ * kFairlyNearBound;
}

Contest::Entry Contest::run(const Candidate& candidate) const {
    auto draft = std::make_unique<Draft>(graph_);
    if (!candidate.route(draft->result())) return {};
    if (candidate.may_deadlock) {
        const std::optional<InTree> multicast = fit_multicast_to_routes(graph_, draft->result(), draft->multicast());
        if (!multicast) return {};
        draft->result().set_multicast_tree(*multicast);
    }
    const float load = worst_weighted_load(graph_, count_link_loads(graph_, draft->result()));
    return {candidate.preface, std::move(draft), load};
}

void Contest::hold_round(const std::vector<Candidate>& candidates, bool with_detours) {
    if (best_.weighted_load <= good_enough_) return;
    std::vector<Entry> entries(candidates.size());
    tbb::parallel_for(std::size_t{0}, entries.size(), [&](std::size_t n) { entries[n] = run(candidates[n]); });
    Entry& winner = *std::ranges::min_element(entries, {}, &Entry::weighted_load);
    if (!winner.draft) return;
    if (with_detours && allows_detours_ && winner.weighted_load > bound_ * kNearBound) {
        Result& routes = winner.draft->result();
        const float goal = lanes_.count > 1 ? bound_ * kGoalOnLanes : bound_;
        detour_round_busy_links(graph_, lanes_, winner.draft->multicast(), goal, routes);
        winner.weighted_load = worst_weighted_load(graph_, count_link_loads(graph_, routes));
    }
    if (winner.weighted_load * kClearlyBetter < best_.weighted_load) best_ = std::move(winner);
}

}  // namespace weft::routing
