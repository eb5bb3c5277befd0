#include "plan/long_routes.hpp"

#include <fmt/format.h>

#include "model/routes.hpp"
#include "routing/graph/distances.hpp"
#include "routing/graph/routes.hpp"
#include "routing/proof/proof.hpp"

namespace weft {
namespace {

/// By switch, how many switches a packet to `lid` passes from there on.
std::vector<std::size_t> route_lengths(const routing::Tables& tables, Lid lid) {
    const routing::Graph& graph = *tables.evidence->wiring;
    std::vector<std::size_t> lengths(graph.switches.size());
    std::vector<routing::SwitchId> way;
    for (const routing::SwitchId source : graph.switches_with_hosts()) {
        if (lengths[source] != 0) continue;
        // The walk ends at the first switch whose length is known.
        std::size_t length = 0;
        way.assign(1, source);
        routing::walk_route(graph, tables.lfts, source, lid, [&](routing::LinkId link) {
            length = lengths[graph.to(link)];
            if (length == 0) way.push_back(graph.to(link));
            return length == 0;
        });
        for (std::size_t i = 0; i < way.size(); ++i) lengths[way[i]] = length + way.size() - i;
    }
    return lengths;
}

}  // namespace

/// No engine's route is longer than twice the diameter, which is at most twice the distance from any one switch.
bool may_have_long_routes(const routing::Tables& tables) {
    if (tables.lfts.size() <= kLongestPath) return false;
    std::vector<std::uint32_t> distances = routing::distances_from(*tables.network, 0);
    std::erase(distances, WEFT_NONE);
    return 4 * std::size_t{std::ranges::max(distances)} >= kLongestPath;
}

std::string describe_long_routes(const routing::Tables& tables) {
    const routing::Graph& graph = *tables.evidence->wiring;
    std::uint64_t pairs = 0;
    std::size_t longest = 0;
    std::string example;
    for (const weft_endpoint& to : graph.endpoints) {
        if (!routing::is_host(to)) continue;
        const std::vector<std::size_t> lengths = route_lengths(tables, to.lid);
        for (const routing::SwitchId source : graph.switches_with_hosts()) {
            if (lengths[source] <= kLongestPath) continue;
            pairs += graph.hosts()[source];
            if (lengths[source] <= longest) continue;
            longest = lengths[source];
            example = fmt::format("from {} to {}", graph.switches[source].name, to.name);
        }
    }
    if (pairs == 0) return {};
    return fmt::format(
        "{} host pairs get no path, as their routes pass more than {} switches; the longest, {}, passes {}; mend the "
        "cables, or try another routing_engine",
        pairs, kLongestPath, example, longest);
}

}  // namespace weft
