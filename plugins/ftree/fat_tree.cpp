#include "plugins/ftree/fat_tree.hpp"

#include <tbb/enumerable_thread_specific.h>
#include <tbb/parallel_pipeline.h>

#include <algorithm>

#include "plugins/ftree/main_paths.hpp"
#include "routing/algo/tree/up_down.hpp"
#include "routing/sdk/balancer.hpp"

namespace weft::routing {
namespace {

/// Depth first from the roots, so that the leaves of each subtree are neighbours.
std::vector<SwitchId> topological_order(const Orientation& orientation) {
    std::vector<SwitchId> order;
    std::vector<bool> seen(orientation.top_down().size());
    std::vector<SwitchId> stack(orientation.top_down().rbegin(), orientation.top_down().rend());
    while (!stack.empty()) {
        const SwitchId id = stack.back();
        stack.pop_back();
        if (seen[id]) continue;
        seen[id] = true;
        order.push_back(id);
        const auto siblings = static_cast<std::ptrdiff_t>(stack.size());
        for (const Hop child : orientation.down(id)) stack.push_back(child.to);
        std::sort(stack.begin() + siblings, stack.end(), std::greater());
    }
    return order;
}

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

void fill_tables(const Orientation& orientation, const NextHopRule& rule, const HostOrder& hosts, Result& result) {
    const bool even = is_even(orientation, lay_main_paths(orientation, rule, hosts.compute, result));
    Balancer balancer(orientation.graph(), rule, result);
    if (!even || !hosts.others.empty()) {
        balancer.adopt(hosts.compute);
        balancer.place(hosts.others);
        balancer.improve(even ? hosts.others : hosts.all());
    }
    balancer.finish(hosts.all());
}

}  // namespace

void route_fat_tree(const TreeShape& shape, const Options& options, Result& result) {
    const UpDown paths(shape.orientation);
    const std::vector<SwitchId> order = topological_order(shape.orientation);
    for (std::size_t rank = 0; rank < order.size(); ++rank) result.place_switch(order[rank], std::to_string(rank));
    const HostOrder hosts = order_hosts(shape.orientation.graph(), options, order);
    fill_tables(shape.orientation, paths.rule(), hosts, result);
    paths.describe(shape.description, result);
}

}  // namespace weft::routing
