#include "routing/sdk/balancer.hpp"

#include <tbb/parallel_for.h>

#include <algorithm>
#include <limits>

#include "routing/sdk/hints.hpp"
#include "routing/sdk/overload_rerouter.hpp"

namespace weft::routing {
namespace {

/// Destinations times links, summed over the passes of one step.
constexpr std::size_t kEffort = 400'000'000;
constexpr std::size_t kMostReroutings = 3;
constexpr std::size_t kFewestReliefs = 3;
constexpr std::size_t kMostReliefs = 6;
/// Nearer than this to the lower bound, splitting traffic costs more bandwidth than it gains.
constexpr float kTolerance = 1.1F;
/// A link that another LID of the same port uses counts as if it carried the traffic to this many more hosts.
constexpr std::uint32_t kSiblingPenalty = 16;

}  // namespace

void route_management_lids(const Graph& graph, const NextHopRule& rule, Result& result) {
    constexpr SwitchId kSwitchesAtOnce = 32;
    const auto count = static_cast<SwitchId>(graph.switches.size());
    tbb::parallel_for(SwitchId{0}, count, kSwitchesAtOnce, [&](SwitchId first) {
        Destinations ports;
        std::vector<InTree> trees;
        for (SwitchId target = first; target < std::min(count, first + kSwitchesAtOnce); ++target) {
            if (graph.endpoints_on(target).size() == graph.hosts()[target]) continue;
            InTree tree(count);
            choose_any(rule(target), target, tree);
            // A switch that a standby has seen idle has no LID, so its own endpoint may be missing.
            for (const weft_endpoint& endpoint : graph.endpoints_on(target)) {
                if (is_host(endpoint)) continue;
                ports.push_back(&endpoint);
                trees.push_back(tree);
                for (unsigned offset = 1; offset < endpoint.lid_count; ++offset)
                    result.set_routes(endpoint, tree, offset);
            }
        }
        result.set_routes(ports, trees);
    });
}

Balancer::Balancer(const Graph& graph, NextHopRule rule, Result& result)
    : graph_(graph),
      rule_(std::move(rule)),
      result_(result),
      loads_(graph, graph.hosts()),
      hops_(rule_(0)),
      tree_(graph.switches.size()),
      costs_(graph.switches.size()) {}

const NextHops& Balancer::hops_to(const weft_endpoint& host) {
    if (hops_.target() != host.attached_to) hops_ = rule_(host.attached_to);
    return hops_;
}

std::size_t Balancer::affordable_passes(const Destinations& hosts) const {
    return kEffort / (hosts.size() * graph_.links.size() + 1) + 1;
}

/// Makes `tree_` the tree of cheapest paths, keeping its links where none is cheaper. Returns whether it has changed.
bool Balancer::choose_cheapest(const NextHops& hops) {
    // The cost includes the flow's own load, which matters where links differ in speed.
    const auto own_load = static_cast<std::int32_t>(graph_.host_count());
    const auto cost_of = [&](Hop hop) { return loads_.weighted_load(hop.link, own_load) + costs_[hop.to]; };
    bool changed = false;
    costs_[hops.target()] = 0;
    tree_[hops.target()] = WEFT_NONE;
    for (const SwitchId id : hops.order()) {
        LinkId best = tree_[id];
        float least = best == WEFT_NONE ? std::numeric_limits<float>::max() : cost_of({best, graph_.to(best)});
        for (const Hop hop : hops.from(id)) {
            const float cost = cost_of(hop);
            best = cost < least ? hop.link : best;
            least = std::min(least, cost);
        }
        changed |= best != tree_[id];
        tree_[id] = best;
        costs_[id] = least;
    }
    return changed;
}

void Balancer::adopt(const Destinations& hosts) {
    for (const weft_endpoint* host : hosts) {
        result_.get_routes(*host, tree_);
        loads_.add(hops_to(*host), tree_);
    }
}

void Balancer::place(const Destinations& hosts) {
    for (const weft_endpoint* host : hosts) {
        const NextHops& hops = hops_to(*host);
        std::ranges::fill(tree_, WEFT_NONE);
        choose_cheapest(hops);
        loads_.add(hops, tree_);
        result_.set_routes(*host, tree_);
    }
}

/// Returns how many hosts have new routes.
std::size_t Balancer::reroute(const Destinations& hosts) {
    std::size_t moved = 0;
    for (const weft_endpoint* host : hosts) {
        const NextHops& hops = hops_to(*host);
        result_.get_routes(*host, tree_);
        loads_.remove(hops, tree_);
        if (choose_cheapest(hops)) {
            result_.set_routes(*host, tree_);
            ++moved;
        }
        loads_.add(hops, tree_);
    }
    return moved;
}

/// Bisects for the lowest limit that the load of every link can be brought under.
void Balancer::lower_worst_load(const Destinations& hosts) {
    float too_low = worst_load_lower_bound(graph_);
    for (std::size_t passes = std::clamp(affordable_passes(hosts), kFewestReliefs, kMostReliefs); passes > 0;
         --passes) {
        const float worst = loads_.worst_weighted_load();
        if (worst <= too_low * kTolerance) return;
        const float limit = (too_low + worst) / 2;
        OverloadRerouter rerouter(graph_, loads_, limit);
        for (const weft_endpoint* host : hosts) {
            result_.get_routes(*host, tree_);
            if (rerouter.reroute_overloads(hops_to(*host), tree_)) result_.set_routes(*host, tree_);
        }
        if (loads_.worst_weighted_load() > limit) too_low = limit;
    }
}

void Balancer::improve(const Destinations& hosts) {
    if (loads_.is_even()) return;
    for (std::size_t passes = std::min(affordable_passes(hosts), kMostReroutings); passes > 0; --passes)
        if (reroute(hosts) == 0) break;
    lower_worst_load(hosts);
}

void Balancer::place_further_lid(const weft_endpoint& host, unsigned offset) {
    const NextHops& hops = hops_to(host);
    const auto weigh_earlier_lids = [&](std::int32_t pairs) {
        for (const SwitchId id : hops.order())
            for (unsigned lid = host.lid; lid < host.lid + offset; ++lid) loads_.add(result_.next_link(id, lid), pairs);
    };
    const auto penalty = static_cast<std::int32_t>(graph_.host_count() * kSiblingPenalty);
    weigh_earlier_lids(penalty);
    std::ranges::fill(tree_, WEFT_NONE);
    choose_cheapest(hops);
    weigh_earlier_lids(-penalty);
    loads_.add(hops, tree_);
    result_.set_routes(host, tree_, offset);
}

void Balancer::finish(const Destinations& hosts) {
    unsigned most_lids = 0;
    for (const weft_endpoint* host : hosts) most_lids = std::max<unsigned>(most_lids, host->lid_count);
    for (unsigned offset = 1; offset < most_lids; ++offset) {
        // A job may use one offset only, so each must be balanced by itself.
        loads_ = LinkLoads(graph_, graph_.hosts());
        for (const weft_endpoint* host : hosts)
            if (offset < host->lid_count) place_further_lid(*host, offset);
    }
    route_management_lids(graph_, rule_, result_);
}

void choose_any(const NextHops& hops, unsigned variant, InTree& tree) {
    // Multiples of the golden ratio spread evenly over any number of candidates, without a division.
    const std::uint64_t fraction = static_cast<std::uint32_t>(variant * 0x9e3779b9U);
    tree[hops.target()] = WEFT_NONE;
    for (const SwitchId id : hops.order()) {
        const auto candidates = hops.from(id);
        tree[id] = candidates[fraction * candidates.size() >> 32].link;
    }
}

void route_balanced(const Graph& graph, const Options& options, const NextHopRule& rule, Result& result) {
    const Destinations hosts = order_hosts(graph, options, graph.switches_with_hosts()).all();
    Balancer balancer(graph, follow_hints(graph, options, rule), result);
    balancer.place(hosts);
    balancer.improve(hosts);
    balancer.finish(hosts);
    if (!is_switched_on(options, "port_profile_switch_nodes")) return;
    Destinations switches;
    for (const weft_endpoint& endpoint : graph.endpoints)
        if (endpoint.kind == WEFT_SWITCH) switches.push_back(&endpoint);
    balancer.place(switches);
}

}  // namespace weft::routing
