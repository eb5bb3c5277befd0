#include "routing/repair/surviving_turns.hpp"

#include <algorithm>

#include "routing/proof/proof.hpp"
#include "routing/proof/traffic.hpp"
#include "routing/repair/draft_routes.hpp"
#include "routing/repair/inheritance.hpp"
#include "routing/repair/multicast_tree.hpp"

namespace weft::repair {
namespace {

Turns multicast_turns_of(const routing::Tables& tables) {
    return tree_turns(*tables.evidence->wiring, tables, tables.base_multicast_sl());
}

}  // namespace

Turns tree_turns(const routing::Graph& graph, const routing::Tables& tables, unsigned sl) {
    proof::Broadcast broadcast(graph, tables, sl);
    broadcast.use_tree(tables.multicast_parent);
    Turns turns;
    for (const SwitchId id : graph.switch_ids()) broadcast.add_turns_at(id, turns);
    return turns;
}

proof::DependencyGraph dependencies_with_multicast(const routing::Tables& tables) {
    proof::DependencyGraph dependencies = *tables.evidence->dependencies;
    dependencies.try_add(multicast_turns_of(tables));
    return dependencies;
}

proof::DependencyGraph surviving_turns(const routing::Tables& previous, const Change& change,
                                       routing::Tables inherited) {
    Draft draft = inherit_lfts(previous, change, nullptr);
    for (const proof::Destination& to : change.arrived) draft.clear(to.lid);
    inherited.lfts = draft.rows();
    proof::Traffic traffic = proof::no_traffic(change.after, inherited);
    std::vector<proof::Gap> gaps;
    proof::add_routes(traffic, inherited, proof::all_destinations(*change.after), 0, &gaps);
    std::optional<proof::DependencyGraph> dependencies = proof::DependencyGraph::from(traffic.between_hosts);
    // A switch that has got its first host may have routes that were never safe.
    if (!dependencies) return dependencies_with_multicast(previous).carried_over(change);
    for (const auto [from, to] : multicast_turns_of(previous)) {
        const proof::Dependency turn{{change.links[from.link], from.vl}, {change.links[to.link], to.vl}};
        if (turn.from.link != WEFT_NONE && turn.to.link != WEFT_NONE) dependencies->try_add({&turn, 1});
    }
    return *dependencies;
}

proof::DependencyGraph turns_with_escape(const routing::Tables& previous, const Change& change,
                                         const proof::DependencyGraph& surviving, routing::Tables& inherited) {
    const proof::DependencySet none(change.after, surviving.edges().vls());
    fit_multicast_tree(inherited, {change.after, surviving, none});
    proof::DependencyGraph dependencies = surviving.without_edges();
    const unsigned sls = (previous.path_sls.empty() ? 1 : previous.verdict.sls) | 1U << previous.base_multicast_sl();
    for (unsigned sl = 0; sl < WEFT_SLS; ++sl)
        if (sls >> sl & 1) dependencies.try_add(tree_turns(*change.after, inherited, sl));

    // The routes of a turn that does not fit must move, so the busiest go first.
    const std::vector<std::uint64_t> loads = change.carry(previous.evidence->link_loads);
    Turns turns = surviving.edges().edges();
    std::ranges::stable_sort(turns, std::greater(), [&](const proof::Dependency& turn) {
        return std::min(loads[turn.from.link], loads[turn.to.link]);
    });
    for (const proof::Dependency& turn : turns) dependencies.try_add({&turn, 1});
    return dependencies;
}

}  // namespace weft::repair
