#include "routing/transition/multicast_turns.hpp"

#include "routing/repair/lanes.hpp"
#include "routing/repair/surviving_turns.hpp"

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
        if (lane.vl == kDroppingVl) return;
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

MulticastFit fit_multicast(const Tables& tables, std::span<const LinkId> links, const std::vector<bool>& keeps_masks,
                           proof::DependencyGraph& dependencies) {
    const Graph& graph = *tables.evidence->wiring;
    const auto stays = [&](proof::Lane lane) {
        return !keeps_masks.empty() && keeps_masks[graph.links[lane.link].from];
    };
    // The turn that comes last in a cycle gives way. Those that cannot go first, and those that cost only the way into
    // a switch that keeps its masks go last.
    const auto rank = [&](const proof::Dependency& turn) { return !stays(turn.to) ? 1 : stays(turn.from) ? 0 : 2; };
    const std::vector<proof::Dependency> turns = multicast_turns(tables, links);
    std::vector<bool> is_withheld(graph.links.size());
    MulticastFit fit;
    for (const int due : {0, 1, 2}) {
        for (const proof::Dependency& turn : turns) {
            if (rank(turn) != due || is_withheld[turn.from.link] || is_withheld[turn.to.link]) continue;
            if (dependencies.try_add({&turn, 1})) continue;
            if (due == 0) {
                fit.is_safe = false;
                continue;
            }
            fit.withheld.push_back(stays(turn.to) ? turn.from.link : turn.to.link);
            is_withheld[fit.withheld.back()] = true;
        }
    }
    return fit;
}

void add_tree_turns(const Tables& tables, proof::DependencyGraph& dependencies) {
    dependencies.try_add(repair::tree_turns(*tables.evidence->wiring, tables, tables.base_multicast_sl()));
}

}  // namespace weft::routing
