#include "routing/repair/detours.hpp"

#include "base/error.hpp"
#include "routing/proof/proof.hpp"
#include "routing/repair/multicast_tree.hpp"
#include "routing/repair/rerouter.hpp"
#include "routing/repair/surviving_turns.hpp"

namespace weft::repair {
namespace {

/// With no entry where a route is displaced.
std::vector<routing::Row> rows_without_detours(const DraftRoutes& routes, const Change& change) {
    Draft home(routes.draft.rows(), routes.graph.lid_limit);
    for (const Change::Entry& entry : change.displaced->entries) {
        const SwitchId id = change.entry_switches[entry.at];
        if (id != WEFT_NONE && entry.lid < routes.graph.lid_limit && home.port(id, entry.lid) != entry.port)
            home.set(id, entry.lid, WEFT_NO_PORT);
    }
    return home.rows();
}

}  // namespace

void refit_detours(const DraftRoutes& routes, const Change& change, routing::Tables& inherited) {
    routing::Tables home = inherited;
    home.lfts = rows_without_detours(routes, change);
    proof::Traffic traffic = proof::no_traffic(change.after, home);
    std::vector<proof::Gap> detours;
    proof::add_routes(traffic, home, proof::all_destinations(routes.graph), 0, &detours);
    std::optional<proof::DependencyGraph> dependencies = proof::DependencyGraph::from(traffic.between_hosts);
    if (!dependencies) fail("the home routes do not fit each other");
    traffic.management.add_all(traffic.between_hosts);
    fit_multicast_tree(inherited, {change.after, dependencies, traffic.management});
    dependencies->try_add(tree_turns(routes.graph, inherited, inherited.base_multicast_sl()));
    Rerouter rerouter(routes, *dependencies, traffic.management, std::move(traffic.loads));
    for (const proof::Gap& detour : detours) rerouter.reroute(detour);
}

}  // namespace weft::repair
