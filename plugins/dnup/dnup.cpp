#include "plugins/dnup/dnup.hpp"

#include "routing/algo/tree/up_down.hpp"
#include "routing/graph/distances.hpp"
#include "routing/sdk/balancer.hpp"

namespace weft::routing {

void route_dnup(const Graph& graph, const Options& options, Result& result) {
    std::vector<std::uint32_t> rank = distances_from(graph, graph.switches_with_hosts());
    const std::uint32_t top = std::ranges::max(rank);
    for (std::uint32_t& height : rank) height = top - height;
    const UpDown paths(orient_by_rank(graph, rank));
    route_balanced(graph, options, paths.rule(), result);
    paths.describe("ranked upwards from the hosts", result);
}

}  // namespace weft::routing
