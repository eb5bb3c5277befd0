#include "routing/graph/distances.hpp"

#include <algorithm>
#include <bit>

namespace weft::routing {
namespace {

/// Searches breadth first from up to 64 sources at once, one bit each. Only switches that have just got a bit pass
/// it on, or a long ring would be swept once for each hop.
void add_eccentricities(const Graph& graph, std::span<const SwitchId> sources,
                        std::vector<Eccentricity>& eccentricity) {
    std::vector<std::uint64_t> reached(graph.switches.size());
    for (std::size_t bit = 0; bit < sources.size(); ++bit) reached[sources[bit]] |= std::uint64_t{1} << bit;
    std::vector<std::uint64_t> before = reached;
    std::vector<SwitchId> front(sources.begin(), sources.end());
    std::vector<SwitchId> next;
    for (std::uint32_t hops = 1; !front.empty(); ++hops) {
        for (const SwitchId id : front) {
            for (const LinkId link : graph.links_from(id)) {
                const SwitchId to = graph.to(link);
                if (reached[to] == before[to] && (before[id] & ~before[to]) != 0) next.push_back(to);
                reached[to] |= before[id];
            }
        }
        for (const SwitchId id : next) {
            eccentricity[id].total += std::uint64_t{hops} * std::popcount(reached[id] & ~before[id]);
            eccentricity[id].farthest = std::max(eccentricity[id].farthest, hops);
            before[id] = reached[id];
        }
        front.swap(next);
        next.clear();
    }
}

std::vector<std::uint32_t> breadth_first(std::span<const weft_switch> switches, std::span<const weft_link> links,
                                         std::span<const SwitchId> sources) {
    std::vector<std::uint32_t> distance(switches.size(), WEFT_NONE);
    std::vector<SwitchId> queue(sources.begin(), sources.end());
    for (const SwitchId source : sources) distance[source] = 0;
    for (std::size_t next = 0; next < queue.size(); ++next) {
        const SwitchId at = queue[next];
        for (const weft_link& link : links.subspan(switches[at].first_link, switches[at].link_count)) {
            if (distance[link.to] != WEFT_NONE) continue;
            distance[link.to] = distance[at] + 1;
            queue.push_back(link.to);
        }
    }
    return distance;
}

}  // namespace

std::vector<std::uint32_t> distances_from(const Graph& graph, std::span<const SwitchId> sources) {
    return breadth_first(graph.switches, graph.links, sources);
}

std::vector<std::uint32_t> distances_from(const Network& network, SwitchId source) {
    return breadth_first(network.switches, network.links, {&source, 1});
}

InTree spanning_tree(const Graph& graph, SwitchId root) {
    InTree tree(graph.switches.size(), WEFT_NONE);
    std::vector<SwitchId> joined{root};
    for (std::size_t next = 0; next < joined.size(); ++next) {
        for (const LinkId id : graph.links_from(joined[next])) {
            const weft_link& link = graph.links[id];
            if (link.to == root || tree[link.to] != WEFT_NONE) continue;
            tree[link.to] = link.reverse;
            joined.push_back(link.to);
        }
    }
    return tree;
}

std::vector<Eccentricity> eccentricities_from(const Graph& graph, std::span<const SwitchId> sources) {
    std::vector<Eccentricity> eccentricity(graph.switches.size());
    for (std::size_t first = 0; first < sources.size(); first += 64)
        add_eccentricities(graph, sources.subspan(first, std::min<std::size_t>(64, sources.size() - first)),
                           eccentricity);
    return eccentricity;
}

SwitchId find_centre(const Graph& graph) {
    const Ids all = graph.switch_ids();
    const auto eccentricity = eccentricities_from(graph, std::vector<SwitchId>(all.begin(), all.end()));
    return std::min_element(eccentricity.begin(), eccentricity.end()) - eccentricity.begin();
}

}  // namespace weft::routing
