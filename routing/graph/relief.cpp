#include "routing/graph/relief.hpp"

#include <boost/range/adaptor/reversed.hpp>

#include <algorithm>
#include <limits>

namespace weft::routing {
namespace {

constexpr float kBlocked = std::numeric_limits<float>::infinity();
constexpr std::int32_t kNoFlow = std::numeric_limits<std::int32_t>::max();

}  // namespace

Relief::Relief(const Graph& graph, LinkLoads& loads, float limit)
    : graph_(graph), loads_(loads), limit_(limit), affected_(graph.switches.size()), ways_(graph.switches.size()) {}

bool Relief::relieve(const NextHops& hops, InTree& tree) {
    loads_.count_flows(hops, tree, flows_);
    affected_[hops.target()] = false;
    for (const SwitchId id : hops.order())
        affected_[id] = flows_[id] > 0 && (loads_.strain(tree[id]) > limit_ || affected_[graph_.links[tree[id]].to]);
    blocked_flow_ = kNoFlow;
    bool changed = false;
    for (const SwitchId id : boost::adaptors::reverse(hops.order()))
        if (affected_[id] && flows_[id] > 0 && crosses_overload(tree, id)) changed |= move(hops, tree, id);
    return changed;
}

bool Relief::crosses_overload(const InTree& tree, SwitchId start) const {
    for (LinkId link = tree[start]; link != WEFT_NONE; link = tree[graph_.links[link].to])
        if (loads_.strain(link) > limit_) return true;
    return false;
}

bool Relief::move(const NextHops& hops, InTree& tree, SwitchId start) {
    const auto flow = static_cast<std::int32_t>(flows_[start]);
    add_flow(tree, start, -flow);
    // A search that failed has only marked dead ends, and they stay so for flows that are no smaller.
    if (flow < blocked_flow_) ++search_;
    const bool found = find_way(hops, tree, start, flow) < kBlocked;
    blocked_flow_ = found ? kNoFlow : flow;
    for (SwitchId at = start; found && at != hops.target(); at = graph_.links[tree[at]].to) tree[at] = ways_[at].link;
    add_flow(tree, start, flow);
    return found;
}

void Relief::add_flow(const InTree& tree, SwitchId start, std::int32_t flow) {
    for (SwitchId at = start; tree[at] != WEFT_NONE; at = graph_.links[tree[at]].to) {
        flows_[at] += flow;
        loads_.add(tree[at], flow);
    }
}

float Relief::find_way(const NextHops& hops, const InTree& tree, SwitchId at, std::int32_t flow) {
    if (at == hops.target()) return 0;
    if (ways_[at].search == search_) return ways_[at].cost;
    Way best{search_, kBlocked};
    const auto consider = [&](LinkId link, SwitchId to) {
        if (loads_.strain(link, flow) > limit_) return;
        const float others = loads_.strain(link, -static_cast<std::int32_t>(flows_[at]));
        if (others >= best.cost) return;
        const float cost = others + find_way(hops, tree, to, flow);
        if (cost < best.cost) best = {search_, cost, link};
    };
    // A switch that forwards other senders' traffic keeps its entry.
    if (flows_[at] > 0)
        consider(tree[at], graph_.links[tree[at]].to);
    else
        for (const Hop hop : hops.from(at)) consider(hop.link, hop.to);
    ways_[at] = best;
    return best.cost;
}

float least_worst_strain(const Graph& graph) {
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
