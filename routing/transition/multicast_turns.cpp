#include "routing/transition/multicast_turns.hpp"

#include "routing/proof/broadcast.hpp"
#include "routing/transition/lanes.hpp"

namespace weft::routing {

std::vector<proof::Dependency> multicast_turns(const Tables& tables, std::span<const LinkId> links) {
    const Graph& graph = *tables.evidence->wiring;
    const unsigned sl = tables.base_multicast_sl();
    std::vector<std::vector<LinkId>> exits(graph.switches.size());
    for (const LinkId link : links) exits[graph.links[link].from].push_back(link);

    std::vector<proof::Dependency> turns;
    std::vector<proof::Lane> reached;
    std::vector<std::uint16_t> reached_vls(graph.links.size());
    const auto take = [&](std::optional<proof::Lane> from, LinkId link) {
        const proof::Lane lane{link, vl_on(tables, from, link, sl)};
        if (lane.vl == 15) return;
        if (from) turns.push_back({*from, lane});
        if (!(reached_vls[link] >> lane.vl & 1)) reached.push_back(lane);
        reached_vls[link] |= 1U << lane.vl;
    };
    for (const SwitchId id : graph.switches_with_hosts())
        for (const LinkId link : exits[id]) take(std::nullopt, link);
    while (!reached.empty()) {
        const proof::Lane from = reached.back();
        reached.pop_back();
        for (const LinkId link : exits[graph.to(from.link)])
            if (link != graph.links[from.link].reverse) take(from, link);
    }
    return turns;
}

void add_tree_turns(const Tables& tables, proof::DependencyGraph& dependencies) {
    const Graph& graph = *tables.evidence->wiring;
    proof::Broadcast broadcast(graph, tables);
    broadcast.use_tree(tables.multicast_parent);
    std::vector<proof::Dependency> turns;
    for (const SwitchId id : graph.switch_ids()) broadcast.add_turns_at(id, turns);
    dependencies.try_add(turns);
}

}  // namespace weft::routing
