#include "routing/bound/load_bound.hpp"

#include <map>
#include <queue>

#include "routing/graph/distances.hpp"

namespace weft::routing {
namespace {

/// Seeds times links.
constexpr std::size_t kCutEffort = 500'000;
constexpr std::size_t kFewestSeeds = 2;
constexpr std::size_t kMostSeeds = 64;
/// Sources times links. Only grids are larger, and there the cuts say as much.
constexpr std::size_t kPathEffort = 300'000'000;

std::uint64_t share_of(std::uint64_t load, std::uint64_t links) { return links == 0 ? 0 : (load + links - 1) / links; }

std::uint64_t load_on_cut(const Graph& graph, std::uint64_t hosts_inside, std::uint64_t links) {
    return share_of(hosts_inside * (graph.host_count() - hosts_inside), links);
}

std::uint64_t mean_load_of_shortest_paths(const Graph& graph) {
    if (graph.switches_with_hosts().size() * graph.links.size() > kPathEffort) return 0;
    return share_of(fewest_hops_between_hosts(graph), graph.links.size());
}

/// Grows a set from `seed`, always by the switch that widens the cut least. That finds pods, islands and groups.
std::uint64_t worst_cut_around(const Graph& graph, SwitchId seed) {
    // By switch, how many more links the cut has once it joins.
    std::vector<std::int32_t> widening;
    for (const weft_switch& node : graph.switches) widening.push_back(static_cast<std::int32_t>(node.link_count));
    std::vector<bool> is_inside(widening.size());
    using Offer = std::pair<std::int32_t, SwitchId>;
    std::priority_queue<Offer, std::vector<Offer>, std::greater<>> offers;
    offers.emplace(widening[seed], seed);
    std::uint64_t hosts = 0;
    std::int64_t links = 0;
    std::uint64_t worst = 0;
    while (!offers.empty()) {
        const SwitchId id = offers.top().second;
        offers.pop();
        if (is_inside[id]) continue;
        is_inside[id] = true;
        hosts += graph.hosts()[id];
        links += widening[id];
        worst = std::max(worst, load_on_cut(graph, hosts, links));
        for (const LinkId link : graph.links_from(id)) {
            const SwitchId next = graph.to(link);
            widening[next] -= 2;
            if (!is_inside[next]) offers.emplace(widening[next], next);
        }
    }
    return worst;
}

/// The cut around the switches that are nearer to the start of `link` than to its end. That halves a grid.
std::uint64_t load_across(const Graph& graph, LinkId link) {
    const std::vector<std::uint32_t> from_start = distances_from(graph, graph.links[link].from);
    const std::vector<std::uint32_t> from_end = distances_from(graph, graph.to(link));
    const auto is_inside = [&](SwitchId id) { return from_start[id] < from_end[id]; };
    std::uint64_t hosts = 0;
    std::uint64_t links = 0;
    for (const SwitchId id : graph.switch_ids()) {
        if (!is_inside(id)) continue;
        hosts += graph.hosts()[id];
        for (const LinkId out : graph.links_from(id)) links += !is_inside(graph.to(out));
    }
    return load_on_cut(graph, hosts, links);
}

std::uint64_t worst_cut_across(const Graph& graph) {
    const auto farthest = [](const std::vector<std::uint32_t>& distances) {
        return static_cast<SwitchId>(std::ranges::max_element(distances) - distances.begin());
    };
    SwitchId at = farthest(distances_from(graph, SwitchId{0}));
    const std::vector<std::uint32_t> left = distances_from(graph, farthest(distances_from(graph, at)));
    // A longest path crosses every cut between two rows of a mesh, and each dimension of a torus.
    std::vector<LinkId> path;
    while (left[at] > 0) {
        const Ids links = graph.links_from(at);
        path.push_back(
            *std::find_if(links.begin(), links.end(), [&](LinkId id) { return left[graph.to(id)] < left[at]; }));
        at = graph.to(path.back());
    }
    std::uint64_t worst = 0;
    const std::size_t count = std::min(kMostSeeds, path.size());
    for (std::size_t n = 0; n < count; ++n)
        worst = std::max(worst, load_across(graph, path[(2 * n + 1) * path.size() / (2 * count)]));
    return worst;
}

}  // namespace

std::uint64_t fewest_hops_between_hosts(const Graph& graph) {
    // Switches with as many hosts each are searched from together.
    std::map<std::uint32_t, std::vector<SwitchId>> by_hosts;
    for (const SwitchId id : graph.switches_with_hosts()) by_hosts[graph.hosts()[id]].push_back(id);
    std::uint64_t hops = 0;
    for (const auto& [count, sources] : by_hosts) {
        const std::vector<Eccentricity> eccentricity = eccentricities_from(graph, sources);
        for (const SwitchId id : graph.switches_with_hosts())
            hops += eccentricity[id].total * count * graph.hosts()[id];
    }
    return hops;
}

std::uint64_t least_worst_load(const Graph& graph) {
    std::vector<SwitchId> seeds = graph.switches_with_hosts();
    if (seeds.size() < 2) return 0;
    std::ranges::stable_sort(seeds, std::greater(), [&](SwitchId id) {
        return load_on_cut(graph, graph.hosts()[id], graph.switches[id].link_count);
    });
    const std::size_t affordable = std::clamp(kCutEffort / graph.links.size(), kFewestSeeds, kMostSeeds);
    std::uint64_t bound = std::max(mean_load_of_shortest_paths(graph), worst_cut_across(graph));
    // The switch with the narrowest cut of its own is always among them.
    const std::size_t count = std::min(affordable, seeds.size());
    for (std::size_t n = 0; n < count; ++n)
        bound = std::max(bound, worst_cut_around(graph, seeds[n * seeds.size() / count]));
    return bound;
}

}  // namespace weft::routing
