#include "routing/repair/idle_detours.hpp"

#include <numeric>

#include "routing/graph/distances.hpp"
#include "routing/repair/draft.hpp"

namespace weft::repair {
namespace {

/// The routes to one LID, which all arrive.
struct RoutesToLid {
    RoutesToLid(const routing::Graph& graph, const Draft& draft, routing::SwitchId target, std::uint16_t lid)
        : hops(graph.switches.size(), WEFT_NONE), carries_hosts(graph.switches.size()) {
        const auto next = [&](routing::SwitchId id) { return graph.to(graph.link_at(id, draft.port(id, lid))); };
        hops[target] = 0;
        std::vector<routing::SwitchId> way;
        for (const routing::SwitchId start : graph.switch_ids()) {
            for (routing::SwitchId at = start; hops[at] == WEFT_NONE; at = next(at)) way.push_back(at);
            for (; !way.empty(); way.pop_back()) hops[way.back()] = hops[next(way.back())] + 1;
        }
        carries_hosts[target] = true;
        for (const routing::SwitchId start : graph.switches_with_hosts())
            for (routing::SwitchId at = start; !carries_hosts[at]; at = next(at)) carries_hosts[at] = true;
    }

    /// Both are by switch.
    std::vector<std::uint32_t> hops;
    std::vector<bool> carries_hosts;
};

}  // namespace

/// Each entry leads to a switch with fewer hops, before and after, so no loop can form.
std::vector<routing::Row> without_idle_detours(const routing::Graph& graph, const routing::Tables& tables) {
    Draft draft(tables.lfts, graph.lid_limit);
    std::vector<routing::SwitchId> nearest_first(graph.switches.size());
    std::iota(nearest_first.begin(), nearest_first.end(), 0);
    for (const routing::SwitchId target : graph.switches_with_hosts()) {
        const std::vector<std::uint32_t> distances = routing::distances_from(graph, target);
        std::ranges::sort(nearest_first, {}, [&](routing::SwitchId id) { return std::pair{distances[id], id}; });
        for (const weft_endpoint& to : graph.endpoints_on(target)) {
            for (unsigned lid = to.lid; routing::is_host(to) && lid < unsigned{to.lid} + to.lid_count; ++lid) {
                RoutesToLid routes(graph, draft, target, lid);
                for (const routing::SwitchId id : nearest_first) {
                    if (routes.carries_hosts[id] || routes.hops[id] == distances[id]) continue;
                    for (const routing::LinkId link : graph.links_from(id)) {
                        if (routes.hops[graph.to(link)] + 1 >= routes.hops[id]) continue;
                        routes.hops[id] = routes.hops[graph.to(link)] + 1;
                        draft.set(id, lid, graph.port(link));
                    }
                }
            }
        }
    }
    return draft.rows();
}

}  // namespace weft::repair
