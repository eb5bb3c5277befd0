#include "routing/quality/quality.hpp"

#include <tbb/task_group.h>

#include <algorithm>
#include <numeric>
#include <random>

#include "routing/bound/load_bound.hpp"
#include "routing/graph/distances.hpp"
#include "routing/graph/routes.hpp"
#include "routing/proof/traffic.hpp"

namespace weft::routing {
namespace {

constexpr int kPairings = 100;

/// Appends the links. Returns whether the packet arrives; otherwise `links` is as it was.
bool append_route(const Graph& graph, const Tables& tables, SwitchId at, const weft_endpoint& to,
                  std::vector<LinkId>& links) {
    const std::size_t before = links.size();
    const std::optional<LastHop> last = walk_route(graph, tables.lfts, at, to.lid, [&](LinkId link) {
        links.push_back(link);
        return true;
    });
    if (last && last->delivers_to(to)) return true;
    links.resize(before);
    return false;
}

void measure_all_pairs(const Graph& graph, const Tables& tables, Quality& quality) {
    std::vector<proof::Destination> hosts = proof::all_destinations(graph);
    std::erase_if(hosts, [](const proof::Destination& to) { return !to.counts_as_load(); });

    std::atomic<std::uint64_t> unreachable = 0;
    std::atomic<std::uint64_t> hops_not_taken = 0;
    const auto note_gaps = [&](const proof::RouteTree& tree) {
        const auto distance = distances_from(graph, tree.target());
        for (const SwitchId source : tree.cut_off()) {
            unreachable += graph.hosts()[source] - (source == tree.target());
            hops_not_taken += std::uint64_t{graph.hosts()[source]} * distance[source];
        }
    };
    const std::vector<std::uint64_t> loads = proof::link_loads(graph, tables, hosts, note_gaps);
    quality.unreachable_pairs = unreachable;
    if (!loads.empty()) quality.worst_link_load = std::ranges::max(loads);

    const std::uint64_t fewest_hops = fewest_hops_between_hosts(graph) - hops_not_taken;
    const std::uint64_t hops = std::accumulate(loads.begin(), loads.end(), std::uint64_t{0});
    if (fewest_hops > 0) quality.stretch = static_cast<double>(hops) / static_cast<double>(fewest_hops);
}

/// Neighbours in `hosts` send to each other.
double mean_share(const Graph& graph, const Tables& tables, const std::vector<const weft_endpoint*>& hosts) {
    const std::size_t flows = hosts.size() - hosts.size() % 2;
    std::vector<LinkId> links;
    std::vector<std::size_t> ends;
    for (std::size_t sender = 0; sender < flows; ++sender)
        if (append_route(graph, tables, hosts[sender]->attached_to, *hosts[sender ^ 1], links))
            ends.push_back(links.size());
    std::vector<unsigned> loads(graph.links.size());
    for (const LinkId link : links) ++loads[link];
    double shares = 0;
    std::size_t next = 0;
    for (const std::size_t end : ends) {
        unsigned busiest = 1;
        for (; next < end; ++next) busiest = std::max(busiest, loads[links[next]]);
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
    std::array<double, kPairings> shares{};
    tbb::task_group pairings;
    for (double& share : shares) {
        std::ranges::shuffle(hosts, random);
        pairings.run([&, hosts] { share = mean_share(graph, tables, hosts); });
    }
    pairings.wait();
    return std::accumulate(shares.begin(), shares.end(), 0.0) / kPairings;
}

}  // namespace

Quality measure(const Tables& tables) {
    const Graph graph(tables.network->view());
    Quality quality;
    measure_all_pairs(graph, tables, quality);
    quality.least_worst_load = least_worst_load(graph);
    quality.bisection = measure_bisection(graph, tables);
    return quality;
}

}  // namespace weft::routing
