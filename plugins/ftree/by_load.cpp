#include "plugins/ftree/by_load.hpp"

#include <tbb/enumerable_thread_specific.h>
#include <tbb/parallel_pipeline.h>

#include <algorithm>

#include "plugins/ftree/d_mod_k.hpp"
#include "plugins/ftree/link_relief.hpp"
#include "plugins/ftree/main_paths.hpp"
#include "routing/sdk/balancer.hpp"

namespace weft::routing {
namespace {

/// Hosts times links, from which the balancer's time is noticed.
constexpr std::size_t kLargeTree = 16'000'000;
/// With a greater share of its cables missing, little is left of D-mod-k.
constexpr double kLightDamage = 0.05;
/// Where relief ends farther than this from the least load possible, the balancer may do better.
constexpr float kNearLeastLoad = 1.05F;

/// Whether each switch's links to the level above are equally loaded, in both directions.
bool is_even(const Orientation& orientation, const LinkLoads& loads) {
    const auto links = orientation.graph().links;
    for (const SwitchId id : orientation.top_down()) {
        const auto up = orientation.up(id);
        for (const Hop hop : up)
            if (loads.weighted_load(hop.link) != loads.weighted_load(up[0].link) ||
                loads.weighted_load(links[hop.link].reverse) != loads.weighted_load(links[up[0].link].reverse))
                return false;
    }
    return true;
}

/// Returns the load of the traffic among `hosts`.
LinkLoads lay_main_paths(const Orientation& orientation, const NextHopRule& rule, const Destinations& hosts,
                         Result& result) {
    const Graph& graph = orientation.graph();
    std::vector<std::uint32_t> senders(graph.switches.size());
    for (const weft_endpoint* host : hosts) ++senders[host->attached_to];
    LinkLoads loads(graph, std::move(senders));
    tbb::enumerable_thread_specific<LinkLoads> parts(loads);
    MainPaths paths(orientation);

    // Only the choice of paths depends on the hosts before, so the steps around it run beside it.
    using Hosts = std::span<const weft_endpoint* const>;
    using Work = std::pair<Hosts, std::shared_ptr<MainPaths::Batch>>;
    auto next = hosts.begin();
    const auto take_leaf = [&](tbb::flow_control& control) {
        const auto first = next;
        if (first == hosts.end()) control.stop();
        while (next != hosts.end() && (*next)->attached_to == (*first)->attached_to) ++next;
        return Hosts(first, next);
    };
    const auto prepare = [&](Hosts batch) {
        return Work{batch, std::make_shared<MainPaths::Batch>(graph, rule(batch.front()->attached_to),
                                                              batch.data() - hosts.data() + 1, batch.size())};
    };
    const auto choose = [&](Work work) {
        paths.route(*work.second);
        return work;
    };
    const auto record = [&](const Work& work) {
        result.set_routes(work.first, work.second->trees);
        for (const InTree& tree : work.second->trees) parts.local().add(work.second->hops, tree);
    };
    constexpr std::size_t kBatchesUnderWay = 8;
    tbb::parallel_pipeline(kBatchesUnderWay,
                           tbb::make_filter<void, Hosts>(tbb::filter_mode::serial_in_order, take_leaf) &
                               tbb::make_filter<Hosts, Work>(tbb::filter_mode::parallel, prepare) &
                               tbb::make_filter<Work, Work>(tbb::filter_mode::serial_in_order, choose) &
                               tbb::make_filter<Work, void>(tbb::filter_mode::parallel, record));
    for (const LinkLoads& part : parts) loads.add(part);
    return loads;
}

/// The levels, if every link up climbs one, few are missing, and no two hosts need a detour.
std::optional<TreeLevels> find_lightly_damaged_tree(const Orientation& orientation) {
    const Graph& graph = orientation.graph();
    std::vector<SwitchId> leaves;
    for (const SwitchId id : graph.switch_ids())
        if (orientation.down(id).empty()) leaves.push_back(id);
    std::optional<TreeLevels> tree = TreeLevels::above(graph, leaves);
    if (!tree || tree->damage() > kLightDamage || orientation.host_pairs_without_path() > 0) return std::nullopt;
    for (const SwitchId id : graph.switch_ids())
        for (const Hop parent : orientation.up(id))
            if (tree->level_of(parent.to) < tree->level_of(id)) return std::nullopt;
    return tree;
}

/// Returns the worst weighted load.
float route_from_d_mod_k(const TreeLevels& tree, const NextHopRule& rule, const Destinations& hosts, Result& result) {
    std::vector<NumberedLid> lids;
    lids.reserve(hosts.size());
    for (const weft_endpoint* host : hosts) lids.push_back({host, host->lid, static_cast<std::uint32_t>(lids.size())});
    LinkLoads loads = route_d_mod_k_with_loads(tree, rule, lids, result);
    relieve_links(tree, hosts, loads, result);
    return loads.worst_weighted_load();
}

void route_from_main_paths(const Orientation& orientation, const NextHopRule& rule, const HostOrder& hosts,
                           Balancer& balancer, Result& result) {
    const bool even = is_even(orientation, lay_main_paths(orientation, rule, hosts.compute, result));
    if (even && hosts.others.empty()) return;
    balancer.adopt(hosts.compute);
    balancer.place(hosts.others);
    balancer.improve(even ? hosts.others : hosts.all());
    if (!even) return;
    // With so few routes to move, the balancer is often stuck.
    if (const std::optional<TreeLevels> tree = find_lightly_damaged_tree(orientation))
        relieve_links(*tree, hosts.others, balancer.loads(), result);
}

}  // namespace

void route_by_load(const Orientation& orientation, const NextHopRule& rule, const HostOrder& hosts, Result& result) {
    const Graph& graph = orientation.graph();
    const bool is_large = graph.host_count() * graph.links.size() >= kLargeTree;
    const std::optional<TreeLevels> tree = is_large ? find_lightly_damaged_tree(orientation) : std::nullopt;
    Balancer balancer(graph, rule, result);
    const float load = tree ? route_from_d_mod_k(*tree, rule, hosts.all(), result) : 0;
    if (!tree || load > tree->least_worst_load() * kNearLeastLoad) {
        route_from_main_paths(orientation, rule, hosts, balancer, result);
        // Routing again is quick, and saves keeping a copy of the tables.
        if (tree && load < balancer.loads().worst_weighted_load()) route_from_d_mod_k(*tree, rule, hosts.all(), result);
    }
    balancer.finish(hosts.all());
}

}  // namespace weft::routing
