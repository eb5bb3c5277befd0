#include "routing/quality/quality.hpp"

#include <algorithm>
#include <random>

#include "routing/graph/distances.hpp"

namespace weft::routing {
namespace {

constexpr int kPairings = 100;

using Path = std::vector<LinkId>;

/// Returns whether the packet arrives.
bool follow(const Graph& graph, const Tables& tables, SwitchId at, const weft_endpoint& to, Path& path) {
    path.clear();
    while (path.size() < graph.switches.size()) {
        const std::uint8_t port = (*tables.lfts[at])[to.lid];
        const LinkId link = graph.link_at(at, port);
        if (link == WEFT_NONE) return at == to.attached_to && port == to.port;
        path.push_back(link);
        at = graph.links[link].to;
    }
    return false;
}

void measure_all_pairs(const Graph& graph, const Tables& tables, Quality& quality) {
    std::vector<std::uint64_t> loads(graph.links.size());
    std::uint64_t hops = 0;
    std::uint64_t fewest_hops = 0;
    Path path;
    for (const SwitchId target : graph.switches_with_hosts()) {
        const auto distance = distances_from(graph, target);
        for (const weft_endpoint& to : graph.endpoints_on(target)) {
            if (!is_host(to)) continue;
            for (const SwitchId source : graph.switches_with_hosts()) {
                const std::uint64_t senders = graph.hosts()[source] - (source == target);
                if (!follow(graph, tables, source, to, path)) {
                    quality.unreachable_pairs += senders;
                    continue;
                }
                for (const LinkId link : path) loads[link] += senders;
                hops += senders * path.size();
                fewest_hops += senders * distance[source];
            }
        }
    }
    if (!loads.empty()) quality.worst_link_load = std::ranges::max(loads);
    if (fewest_hops > 0) quality.stretch = static_cast<double>(hops) / static_cast<double>(fewest_hops);
}

/// Neighbours in `hosts` send to each other.
double mean_share(const Graph& graph, const Tables& tables, const std::vector<const weft_endpoint*>& hosts) {
    const std::size_t flows = hosts.size() - hosts.size() % 2;
    std::vector<Path> paths;
    std::vector<unsigned> loads(graph.links.size());
    Path path;
    for (std::size_t sender = 0; sender < flows; ++sender) {
        if (!follow(graph, tables, hosts[sender]->attached_to, *hosts[sender ^ 1], path)) continue;
        for (const LinkId link : path) ++loads[link];
        paths.push_back(path);
    }
    double shares = 0;
    for (const Path& taken : paths) {
        unsigned busiest = 1;
        for (const LinkId link : taken) busiest = std::max(busiest, loads[link]);
        shares += 1.0 / busiest;
    }
    return shares / static_cast<double>(flows);
}

double measure_bisection(const Graph& graph, const Tables& tables) {
    std::vector<const weft_endpoint*> hosts;
    for (const weft_endpoint& endpoint : graph.endpoints)
        if (is_host(endpoint)) hosts.push_back(&endpoint);
    if (hosts.size() < 2) return 1;
    std::mt19937 random;
    double sum = 0;
    for (int pairing = 0; pairing < kPairings; ++pairing) {
        std::ranges::shuffle(hosts, random);
        sum += mean_share(graph, tables, hosts);
    }
    return sum / kPairings;
}

}  // namespace

Quality measure(const Tables& tables) {
    const Graph graph(tables.network->view());
    Quality quality;
    measure_all_pairs(graph, tables, quality);
    quality.bisection = measure_bisection(graph, tables);
    return quality;
}

}  // namespace weft::routing
