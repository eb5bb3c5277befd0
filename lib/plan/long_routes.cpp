#include "plan/long_routes.hpp"

#include <fmt/format.h>

#include "model/snapshot.hpp"
#include "routing/proof/proof.hpp"

namespace weft {
namespace {

/// By switch, how many switches a packet to `lid` passes from there on.
std::vector<std::size_t> route_lengths(const routing::Tables& tables, Lid lid) {
    const routing::Graph& graph = *tables.evidence->wiring;
    std::vector<std::size_t> lengths(graph.switches.size());
    std::vector<routing::SwitchId> way;
    for (const routing::SwitchId source : graph.switches_with_hosts()) {
        routing::SwitchId at = source;
        while (at != WEFT_NONE && lengths[at] == 0) {
            way.push_back(at);
            const routing::LinkId link = graph.link_at(at, (*tables.lfts[at])[lid]);
            at = link == WEFT_NONE ? WEFT_NONE : graph.to(link);
        }
        for (std::size_t length = at == WEFT_NONE ? 0 : lengths[at]; !way.empty(); way.pop_back())
            lengths[way.back()] = ++length;
    }
    return lengths;
}

}  // namespace

/// No engine's route is longer than twice the diameter, which is at most twice the distance from any one switch.
bool may_have_long_routes(const routing::Tables& tables) {
    if (tables.lfts.size() <= kLongestPath) return false;
    const routing::Graph& graph = *tables.evidence->wiring;
    std::vector<std::size_t> distances(graph.switches.size(), SIZE_MAX);
    std::vector<routing::SwitchId> reached{0};
    distances[0] = 0;
    for (std::size_t next = 0; next < reached.size(); ++next) {
        for (const routing::LinkId link : graph.links_from(reached[next])) {
            if (distances[graph.to(link)] != SIZE_MAX) continue;
            distances[graph.to(link)] = distances[reached[next]] + 1;
            reached.push_back(graph.to(link));
        }
    }
    return 4 * distances[reached.back()] >= kLongestPath;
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
