#include "routing/sdk/overload_rerouter.hpp"

#include <boost/range/adaptor/reversed.hpp>

#include <algorithm>
#include <limits>

namespace weft::routing {
namespace {

constexpr float kBlocked = std::numeric_limits<float>::infinity();
/// No subnet has longer paths, as directed routes reach 63 hops. On those, one pass may visit only so many switches.
constexpr std::uint32_t kLongestUsualPath = 128;
constexpr std::uint64_t kMostVisits = 30'000'000;
constexpr std::int32_t kNoFlow = std::numeric_limits<std::int32_t>::max();

}  // namespace

OverloadRerouter::OverloadRerouter(const Graph& graph, LinkLoads& loads, float limit)
    : graph_(graph),
      loads_(loads),
      limit_(limit),
      affected_(graph.switches.size()),
      ranks_(graph.switches.size()),
      cached_overloads_(graph.switches.size()),
      best_paths_(graph.switches.size()) {}

bool OverloadRerouter::reroute_overloads(const NextHops& hops, InTree& tree) {
    loads_.count_flows(hops, tree, flows_);
    affected_[hops.target()] = false;
    std::uint32_t rank = 0;
    ranks_[hops.target()] = rank;
    for (const SwitchId id : hops.order()) {
        affected_[id] =
            flows_[id] > 0 && (loads_.weighted_load(tree[id]) > limit_ || affected_[graph_.links[tree[id]].to]);
        ranks_[id] = ++rank;
    }
    blocked_flow_ = kNoFlow;
    ++version_;
    bool changed = false;
    for (const SwitchId id : boost::adaptors::reverse(hops.order()))
        if (affected_[id] && flows_[id] > 0) changed |= move(hops, tree, id);
    return changed;
}

OverloadRerouter::Overload OverloadRerouter::overload_ahead(const NextHops& hops, const InTree& tree, SwitchId start) {
    Overload overload = Overload::none;
    walked_.clear();
    for (SwitchId at = start; at != hops.target() && overload == Overload::none; at = graph_.to(tree[at])) {
        if (cached_overloads_[at].version == version_) {
            overload = cached_overloads_[at].overload;
            break;
        }
        walked_.push_back(at);
        if (loads_.weighted_load(tree[at]) > limit_) overload = Overload::unavoidable;
    }
    for (const SwitchId id : boost::adaptors::reverse(walked_)) {
        if (overload == Overload::unavoidable && hops.from(id).size() > 1) overload = Overload::after_a_choice;
        cached_overloads_[id] = {version_, overload};
    }
    return overload;
}

bool OverloadRerouter::move(const NextHops& hops, InTree& tree, SwitchId start) {
    if (visits_ > kMostVisits && hops.distance(start) > kLongestUsualPath) return false;
    const Overload overload = overload_ahead(hops, tree, start);
    if (overload == Overload::none) return false;
    const auto flow = static_cast<std::int32_t>(flows_[start]);
    // A search that failed has only marked dead ends, and they stay so for flows that are no smaller.
    if (flow < blocked_flow_) ++search_;
    blocked_flow_ = flow;
    if (overload == Overload::unavoidable) return false;

    lifted_to_ = start;
    if (find_best_path(hops, tree, start, flow) >= kBlocked) {
        add_flow(tree, start, lifted_to_, flow);
        return false;
    }
    add_flow(tree, lifted_to_, hops.target(), -flow);
    for (SwitchId at = start; at != hops.target(); at = graph_.links[tree[at]].to) tree[at] = best_paths_[at].link;
    add_flow(tree, start, hops.target(), flow);
    blocked_flow_ = kNoFlow;
    ++version_;
    return true;
}

/// Most searches end after a few hops, so the flow leaves its old path only as far as the search has come.
void OverloadRerouter::lift_flow_past(const InTree& tree, SwitchId at, std::int32_t flow) {
    for (; ranks_[lifted_to_] >= ranks_[at]; lifted_to_ = graph_.to(tree[lifted_to_])) {
        flows_[lifted_to_] -= flow;
        loads_.add(tree[lifted_to_], -flow);
    }
}

void OverloadRerouter::add_flow(const InTree& tree, SwitchId start, SwitchId end, std::int32_t flow) {
    for (SwitchId at = start; at != end; at = graph_.links[tree[at]].to) {
        flows_[at] += flow;
        loads_.add(tree[at], flow);
    }
}

float OverloadRerouter::find_best_path(const NextHops& hops, const InTree& tree, SwitchId at, std::int32_t flow) {
    if (at == hops.target()) return 0;
    if (best_paths_[at].search == search_) return best_paths_[at].cost;
    ++visits_;
    lift_flow_past(tree, at, flow);
    BestPath best{search_, kBlocked};
    const auto consider = [&](LinkId link, SwitchId to) {
        if (loads_.weighted_load(link, flow) > limit_) return;
        const float others = loads_.weighted_load(link, -static_cast<std::int32_t>(flows_[at]));
        if (others >= best.cost) return;
        const float cost = others + find_best_path(hops, tree, to, flow);
        if (cost < best.cost) best = {search_, cost, link};
    };
    // A switch that forwards other senders' traffic keeps its entry.
    if (flows_[at] > 0)
        consider(tree[at], graph_.links[tree[at]].to);
    else
        for (const Hop hop : hops.from(at)) consider(hop.link, hop.to);
    best_paths_[at] = best;
    return best.cost;
}

float worst_load_lower_bound(const Graph& graph) {
    float least = 0;
    for (const SwitchId id : graph.switches_with_hosts()) {
        float capacity = 0;
        for (const LinkId link : graph.links_from(id)) capacity += 1 / graph.slowness(link);
        const std::uint32_t pairs = graph.hosts()[id] * (graph.host_count() - graph.hosts()[id]);
        if (pairs > 0) least = std::max(least, static_cast<float>(pairs) / capacity);
    }
    return least;
}

}  // namespace weft::routing
