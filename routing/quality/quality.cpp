#include "routing/quality/quality.hpp"

#include <tbb/task_group.h>

#include <algorithm>
#include <numeric>
#include <random>

#include "routing/bound/load_bound.hpp"
#include "routing/graph/distances.hpp"
#include "routing/graph/routes.hpp"
#include "routing/model/even_spread.hpp"
#include "routing/proof/traffic.hpp"

namespace weft::routing {
namespace {

constexpr std::size_t kPairings = 100;
/// A spread flow crosses hundreds of links, so large fabrics get only as many pairings as give this many flows.
constexpr std::size_t kSpreadFlows = 10'000;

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

/// The same, where each flow loads a link with the part of it that passes there.
double mean_spread_share(const Graph& graph, const Tables& tables, const std::vector<const weft_endpoint*>& hosts) {
    const std::size_t flows = hosts.size() - hosts.size() % 2;
    // Returns whether all of the flow arrives.
    const auto follow = [&](std::size_t sender, auto visit) {
        const weft_endpoint& to = *hosts[sender ^ 1];
        bool arrives = true;
        const auto forwarding_of = [&](SwitchId id) { return tables.forwarding(id); };
        const auto cross = [&](SwitchId id, std::uint8_t port) {
            const LinkId link = graph.link_at(id, port);
            return link == WEFT_NONE ? WEFT_NONE : graph.to(link);
        };
        const auto leave = [&](SwitchId id, std::uint8_t port, double part) {
            if (const LinkId link = graph.link_at(id, port); link != WEFT_NONE)
                visit(link, part);
            else
                arrives &= LastHop{id, port}.delivers_to(to);
        };
        return walk_spread(hosts[sender]->attached_to, to.lid, graph.switches.size(), forwarding_of, cross, leave) &&
               arrives;
    };
    std::vector<double> loads(graph.links.size());
    for (std::size_t sender = 0; sender < flows; ++sender)
        follow(sender, [&](LinkId link, double part) { loads[link] += part; });
    double shares = 0;
    for (std::size_t sender = 0; sender < flows; ++sender) {
        double busiest = 1;
        if (follow(sender, [&](LinkId link, double) { busiest = std::max(busiest, loads[link]); }))
            shares += 1 / busiest;
    }
    return shares / static_cast<double>(flows);
}

using MeanShare = double(const Graph&, const Tables&, const std::vector<const weft_endpoint*>&);

double measure_bisection(const Graph& graph, const Tables& tables, MeanShare* model, std::size_t count) {
    std::vector<const weft_endpoint*> hosts;
    for (const weft_endpoint& endpoint : graph.endpoints)
        if (is_host(endpoint)) hosts.push_back(&endpoint);
    if (hosts.size() < 2) return 1;
    std::mt19937 random;
    std::vector<double> shares(count);
    tbb::task_group pairings;
    for (double& share : shares) {
        std::ranges::shuffle(hosts, random);
        pairings.run([&, hosts] { share = model(graph, tables, hosts); });
    }
    pairings.wait();
    return std::accumulate(shares.begin(), shares.end(), 0.0) / static_cast<double>(count);
}

}  // namespace

double measure_spread_bisection(const Tables& tables) {
    const Graph graph(tables.network->view());
    const std::size_t pairings = std::clamp<std::size_t>(kSpreadFlows / (graph.host_count() + 1), 1, kPairings);
    return measure_bisection(graph, tables, mean_spread_share, pairings);
}

Quality measure(const Tables& tables) {
    const Graph graph(tables.network->view());
    Quality quality;
    measure_all_pairs(graph, tables, quality);
    quality.least_worst_load = least_worst_load(graph);
    quality.bisection = measure_bisection(graph, tables, mean_share, kPairings);
    if (!tables.groups.empty()) quality.spread_bisection = measure_spread_bisection(tables);
    return quality;
}

}  // namespace weft::routing
