#include "plugins/ftree/fat_tree.hpp"

#include <algorithm>

#include "plugins/ftree/by_load.hpp"
#include "plugins/ftree/by_position.hpp"
#include "routing/algo/tree/up_down.hpp"
#include "routing/sdk/balancer.hpp"
#include "routing/sdk/hints.hpp"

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

/// Once many cables are missing, closeness to the hosts puts some spines below leaves, and the detours could deadlock.
/// Height above the hosts still gives the levels. The last resort, one switch on top, has many times the load.
UpDown find_paths(const TreeShape& shape) {
    UpDown paths(shape.orientation);
    if (paths.is_as_wanted() || shape.roots_given) return paths;
    UpDown by_height(orient_by_height(shape.orientation.graph()));
    return by_height.is_as_wanted() ? std::move(by_height) : std::move(paths);
}

}  // namespace

void route_fat_tree(const TreeShape& shape, const Options& options, Result& result) {
    const UpDown paths = find_paths(shape);
    const std::vector<SwitchId> order =
        topological_order(paths.is_as_wanted() ? paths.orientation() : shape.orientation);
    for (std::size_t rank = 0; rank < order.size(); ++rank) result.place_switch(order[rank], std::to_string(rank));
    const Graph& graph = shape.orientation.graph();
    if (shape.full_tree && !steers_routes(options)) {
        route_by_position(*shape.full_tree, shape.orientation, order, result);
        route_management_lids(graph, paths.rule(), result);
        result.leave_to_host(kLeaveAll | WEFT_ROUTES_BY_POSITION);
    } else {
        route_by_load(paths.orientation(), paths.rule(), order_hosts(graph, options, order), result);
    }
    paths.describe(shape.description, result);
}

}  // namespace weft::routing
