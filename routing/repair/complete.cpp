#include "base/error.hpp"
#include "routing/proof/proof.hpp"
#include "routing/repair/repair.hpp"
#include "routing/repair/rerouter.hpp"

namespace weft::repair {
namespace {

/// With more than one route in this many broken, an engine does better than a repair.
constexpr std::uint64_t kTolerableDamage = 4;

void check_damage_is_repairable(const routing::Graph& graph, const std::vector<proof::Gap>& gaps) {
    std::uint64_t broken = 0;
    for (const proof::Gap& gap : gaps)
        if (gap.destination.counts_as_load())
            for (const SwitchId id : gap.cut_off) broken += graph.hosts()[id];
    const std::uint64_t all = std::uint64_t{graph.host_count()} * graph.host_count();
    if (broken * kTolerableDamage > all) fail("{}% of the routes between hosts do not arrive", 100 * broken / all);
}

}  // namespace

routing::Tables complete(routing::Tables held) {
    routing::Tables tables = std::move(held);
    const auto wiring = std::make_shared<const proof::Wiring>(tables.network);
    Draft draft(std::move(tables.lfts), wiring->lid_limit);
    const std::vector<proof::Destination> by_lid = proof::destinations_by_lid(*wiring);
    for (const SwitchId id : wiring->switch_ids())
        for (std::size_t lid = 0; lid < by_lid.size(); ++lid)
            if (!by_lid[lid].endpoint) draft.set(id, lid, WEFT_NO_PORT);

    tables.lfts = draft.rows();
    proof::Traffic traffic = proof::no_traffic(wiring, tables);
    std::vector<proof::Gap> gaps;
    proof::add_routes(traffic, tables, proof::all_destinations(*wiring), 0, &gaps);
    check_damage_is_repairable(*wiring, gaps);
    std::optional<proof::DependencyGraph> dependencies = proof::DependencyGraph::from(traffic.between_hosts);
    if (!dependencies)
        fail("{}there is a credit loop: {}", tables.class_count == 0 ? "on one VL " : "",
             proof::describe_cycle(traffic.between_hosts));

    traffic.management.add_all(traffic.between_hosts);
    const DraftRoutes routes{*wiring, tables, draft};
    Rerouter rerouter(routes, *dependencies, traffic.management, std::move(traffic.loads));
    for (const proof::Gap& gap : gaps) rerouter.reroute(gap);
    tables.lfts = draft.rows();
    return tables;
}

}  // namespace weft::repair
