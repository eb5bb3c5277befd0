#include "plugins/ftree/fat_tree.hpp"

#include <algorithm>

#include "plugins/ftree/main_paths.hpp"
#include "routing/graph/balancer.hpp"
#include "routing/graph/up_down.hpp"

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
            if (loads.strain(hop.link) != loads.strain(up[0].link) ||
                loads.strain(links[hop.link].reverse) != loads.strain(links[up[0].link].reverse))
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
    MainPaths paths(orientation, rule);
    for (const weft_endpoint* host : hosts) {
        const InTree& tree = paths.route_next_host(host->attached_to);
        result.set_routes(*host, tree);
        loads.add(paths.hops(), tree);
    }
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
