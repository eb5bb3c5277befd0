#include "routing/algo/layered/layered_paths.hpp"

#include <boost/range/adaptor/reversed.hpp>

#include "routing/sdk/link_loads.hpp"

namespace weft::routing {
namespace {

constexpr unsigned kMostPasses = 12;
/// Trees times links, summed over the passes.
constexpr std::size_t kLayeringEffort = 100'000'000;
/// A move must gain more than rounding could.
constexpr double kLeastGain = 1e-9;

/// The routes that some endpoints of one switch share.
struct SharedTree {
    std::vector<const weft_endpoint*> endpoints;
    std::int32_t hosts = 0;
    InTree links;
    /// The host whose earlier routes count, where each has its own. A switch only follows its first host.
    const weft_endpoint* owner = nullptr;

    SwitchId target() const { return endpoints.front()->attached_to; }
};

std::vector<SharedTree> group_endpoints(const Graph& graph, bool tree_per_host) {
    std::vector<SharedTree> trees;
    for (const SwitchId id : graph.switch_ids()) {
        const std::size_t first = trees.size();
        for (const weft_endpoint& endpoint : graph.endpoints_on(id)) {
            const bool alone = trees.size() == first || (tree_per_host && is_host(endpoint) && trees[first].hosts > 0);
            SharedTree& tree = alone ? trees.emplace_back() : trees[first];
            tree.endpoints.push_back(&endpoint);
            tree.hosts += is_host(endpoint);
            if (tree_per_host && is_host(endpoint)) tree.owner = &endpoint;
        }
    }
    return trees;
}

/// The link of the previous entry if it is still a candidate, or WEFT_NONE.
LinkId kept_link(const Graph& graph, const Previous& previous, const NextHops& hops, SwitchId id, unsigned lid) {
    const auto old = previous.lft(id);
    const LinkId link = lid < old.size() ? graph.link_at(id, old[lid]) : WEFT_NONE;
    return link != WEFT_NONE && hops.distance(graph.links[link].to) < hops.distance(id) ? link : WEFT_NONE;
}

/// Moves one switch's entry at a time, whenever that lowers the sum of a high power of the links' loads.
class LoadEqualiser {
public:
    LoadEqualiser(const Graph& graph, const Previous& previous)
        : graph_(graph), previous_(previous), loads_(graph, graph.hosts()) {}

    void start(SharedTree& tree) {
        const NextHops hops = shortest_hops(graph_, tree.target());
        tree.links.assign(graph_.switches.size(), WEFT_NONE);
        for (const SwitchId id : hops.order()) {
            const LinkId old = kept(tree, hops, id);
            tree.links[id] = old != WEFT_NONE ? old : hops.from(id).front().link;
        }
        loads_.count_flows(hops, tree.links, flows_);
        for (const SwitchId id : hops.order()) loads_.add(tree.links[id], flows_[id] * tree.hosts);
    }

    /// Returns whether the tree has changed.
    bool improve(SharedTree& tree) {
        if (tree.hosts == 0) return false;
        const NextHops hops = shortest_hops(graph_, tree.target());
        bool changed = false;
        flows_ = graph_.hosts();
        for (const SwitchId id : boost::adaptors::reverse(hops.order())) {
            if (flows_[id] > 0 && hops.from(id).size() > 1 && kept(tree, hops, id) == WEFT_NONE)
                changed |= move(tree.links, id, hops.from(id), flows_[id] * tree.hosts);
            flows_[graph_.links[tree.links[id]].to] += flows_[id];
        }
        return changed;
    }

private:
    LinkId kept(const SharedTree& tree, const NextHops& hops, SwitchId id) const {
        return kept_link(graph_, previous_, hops, id, (tree.owner ? tree.owner : tree.endpoints.front())->lid);
    }

    bool move(InTree& tree, SwitchId id, std::span<const Hop> candidates, std::int32_t pairs) {
        const LinkId before = tree[id];
        add_along(tree, before, -pairs);
        double least = cost_along(tree, before, pairs);
        for (const Hop hop : candidates) {
            const double cost = cost_along(tree, hop.link, pairs);
            if (cost >= least * (1 - kLeastGain)) continue;
            least = cost;
            tree[id] = hop.link;
        }
        add_along(tree, tree[id], pairs);
        return tree[id] != before;
    }

    void add_along(const InTree& tree, LinkId first, std::int32_t pairs) {
        for (LinkId link = first; link != WEFT_NONE; link = tree[graph_.links[link].to]) loads_.add(link, pairs);
    }

    double cost_along(const InTree& tree, LinkId first, std::int32_t pairs) const {
        const auto fourth_power = [](double x) { return x * x * x * x; };
        double cost = 0;
        for (LinkId link = first; link != WEFT_NONE; link = tree[graph_.links[link].to])
            cost += fourth_power(loads_.weighted_load(link, pairs)) - fourth_power(loads_.weighted_load(link));
        return cost;
    }

    const Graph& graph_;
    const Previous& previous_;
    LinkLoads loads_;
    std::vector<std::uint32_t> flows_;
};

/// Gives the hosts of a tree different cables where several join the same two switches.
void spread_over_trunks(const Graph& graph, const SharedTree& tree, const Previous& previous, Result& result) {
    std::vector<std::uint8_t> ports;
    for (const LinkId chosen : tree.links) {
        if (chosen == WEFT_NONE) continue;
        const weft_link& link = graph.links[chosen];
        ports.clear();
        for (const LinkId other : graph.links_from(link.from))
            if (graph.links[other].to == link.to && graph.links[other].mbps >= link.mbps)
                ports.push_back(graph.links[other].port);
        if (ports.size() == 1) continue;
        const auto old = previous.lft(link.from);
        std::size_t next = std::ranges::find(ports, link.port) - ports.begin();
        for (const weft_endpoint* host : tree.endpoints) {
            if (!is_host(*host)) continue;
            const std::uint8_t port = ports[next++ % ports.size()];
            const bool keep = host->lid < old.size() && std::ranges::count(ports, old[host->lid]) > 0;
            std::ranges::fill(result.lft(link.from).subspan(host->lid, host->lid_count), keep ? old[host->lid] : port);
        }
    }
}

/// The nth LID of a port leaves each switch by the nth candidate after that of the first.
void spread_further_lids(const Graph& graph, const SharedTree& tree, const Previous& previous, Result& result) {
    const NextHops hops = shortest_hops(graph, tree.target());
    InTree links = tree.links;
    for (const weft_endpoint* endpoint : tree.endpoints) {
        for (unsigned offset = 1; is_host(*endpoint) && offset < endpoint->lid_count; ++offset) {
            for (const SwitchId id : hops.order()) {
                const auto candidates = hops.from(id);
                const LinkId taken = result.next_link(id, endpoint->lid);
                const auto first = std::ranges::find(candidates, taken, &Hop::link) - candidates.begin();
                const LinkId old = kept_link(graph, previous, hops, id, endpoint->lid + offset);
                links[id] = old != WEFT_NONE ? old : candidates[(first + offset) % candidates.size()].link;
            }
            result.set_routes(*endpoint, links, offset);
        }
    }
}

bool has_further_lids(const Graph& graph) {
    return std::ranges::any_of(graph.endpoints, [](const weft_endpoint& e) { return is_host(e) && e.lid_count > 1; });
}

}  // namespace

void route_shortest(const Graph& graph, PathStyle style, const Previous& previous, Result& result) {
    std::vector<SharedTree> trees = group_endpoints(graph, style.tree_per_host);
    LoadEqualiser equaliser(graph, previous);
    for (SharedTree& tree : trees) equaliser.start(tree);
    const std::size_t passes =
        std::min<std::size_t>(kMostPasses, kLayeringEffort / (trees.size() * graph.links.size() + 1) + 1);
    bool changed = style.balanced;
    for (std::size_t pass = 0; changed && pass < passes; ++pass) {
        changed = false;
        for (SharedTree& tree : trees) changed |= equaliser.improve(tree);
    }
    const bool spread = style.spread_lids && has_further_lids(graph);
    for (const SharedTree& tree : trees) {
        for (const weft_endpoint* endpoint : tree.endpoints)
            for (unsigned offset = 0; offset < endpoint->lid_count; ++offset)
                result.set_routes(*endpoint, tree.links, offset);
        spread_over_trunks(graph, tree, previous, result);
        if (spread) spread_further_lids(graph, tree, previous, result);
    }
}

void share_host_routes(const Graph& graph, Result& result) {
    InTree tree;
    for (const SwitchId id : graph.switches_with_hosts()) {
        const auto endpoints = graph.endpoints_on(id);
        result.get_routes(*std::ranges::find_if(endpoints, is_host), tree);
        for (const weft_endpoint& endpoint : endpoints)
            for (unsigned offset = 0; !is_host(endpoint) && offset < endpoint.lid_count; ++offset)
                result.set_routes(endpoint, tree, offset);
    }
}

bool try_switches_in_layers(const Graph& graph, LaneRange lanes, const Previous& previous, Result& result) {
    const auto fits = [&](PathStyle style, const Previous& kept) {
        route_shortest(graph, style, kept, result);
        return assign_layers(graph, lanes, kept, "one tree of shortest paths per switch", result);
    };
    const auto fits_balanced = [&](const Previous& kept) {
        return (has_further_lids(graph) && fits({.balanced = true, .spread_lids = true}, kept)) ||
               fits({.balanced = true}, kept);
    };
    const Previous nothing(nullptr);
    return (!previous.memo().empty() && fits_balanced(previous)) || fits_balanced(nothing) || fits({}, nothing);
}

void route_switches_in_layers(const Graph& graph, LaneRange lanes, const Previous& previous, Result& result) {
    if (try_switches_in_layers(graph, lanes, previous, result)) return;
    fail("shortest paths need more VLs than the {} that every link can give them; nue works with any number",
         lanes.count);
}

}  // namespace weft::routing
