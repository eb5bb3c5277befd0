#include "routing/repair/repair.hpp"

#include <algorithm>

#include "routing/graph/routes.hpp"
#include "routing/proof/broadcast.hpp"
#include "routing/proof/proof.hpp"
#include "routing/repair/rerouter.hpp"

namespace weft::repair {
namespace {

using proof::Gap;
using proof::Renumbering;
using routing::Tables;

/// The routes that crossed a lost link, by the old numbers. They are found backwards from those links, so the work
/// depends on the damage and not on the size of the tables.
std::vector<Gap> find_broken_routes(const Tables& previous, const Renumbering& change) {
    const routing::Graph& graph = *change.before;
    std::vector<Gap> gaps;
    for (const proof::Destination& destination : proof::destinations_by_lid(graph)) gaps.push_back({destination, {}});
    for (const LinkId lost : change.lost_links) {
        const weft_link& link = graph.links[lost];
        const routing::Forwarding lft = previous.forwarding(link.from);
        for (std::size_t lid = 0; lid < lft.lid_limit(); ++lid)
            if (lft.sends(lid, link.port)) gaps[lid].cut_off.push_back(link.from);
    }
    for (const proof::Destination& departed : change.departed) gaps[departed.lid].cut_off.clear();
    std::erase_if(gaps, [](const Gap& gap) { return !gap.destination.endpoint || gap.cut_off.empty(); });
    for (Gap& gap : gaps)
        for (std::size_t next = 0; next < gap.cut_off.size(); ++next)
            for (const LinkId back : graph.links_from(gap.cut_off[next])) {
                const weft_link& link = graph.links[back];
                if (change.links[back] != WEFT_NONE &&
                    previous.forwarding(link.to).sends(gap.destination.lid, link.peer_port))
                    gap.cut_off.push_back(link.to);
            }
    return gaps;
}

std::vector<std::uint64_t> loads_without(const std::vector<Gap>& gaps, const Tables& previous) {
    const routing::Graph& graph = *previous.evidence->wiring;
    std::vector<std::uint64_t> loads = previous.evidence->link_loads;
    for (const auto& [destination, cut_off] : gaps) {
        if (!destination.counts_as_load()) continue;
        for (const SwitchId source : cut_off)
            routing::walk_route(graph, previous.lfts, source, destination.lid, [&](LinkId link) {
                loads[link] -= graph.hosts()[source];
                return true;
            });
    }
    return loads;
}

std::vector<SwitchId> renumbered(std::vector<SwitchId> ids, const Renumbering& change) {
    for (SwitchId& id : ids) id = change.switches[id];
    std::erase(ids, WEFT_NONE);
    return ids;
}

std::vector<Gap> renumbered(std::vector<Gap> gaps, const Renumbering& change) {
    const std::vector<proof::Destination> destinations = proof::destinations_by_lid(*change.after);
    for (Gap& gap : gaps) gap = {destinations[gap.destination.lid], renumbered(std::move(gap.cut_off), change)};
    std::erase_if(gaps, [](const Gap& gap) { return gap.cut_off.empty(); });
    return gaps;
}

Draft carry_rows(const Tables& previous, const Renumbering& change, const Tables* fresh) {
    std::vector<routing::Row> rows(change.after->switches.size());
    for (const SwitchId id : change.before->switch_ids())
        if (change.switches[id] != WEFT_NONE) rows[change.switches[id]] = previous.lfts[id];
    Draft draft(std::move(rows), change.after->lid_limit);
    for (const proof::Destination& departed : change.departed)
        if (departed.lid < change.after->lid_limit) draft.clear(departed.lid);
    for (const SwitchId id : change.after->switch_ids())
        for (const proof::Destination& arrived : change.arrived)
            draft.set(id, arrived.lid, fresh->forwarding(id).port(arrived.lid));
    return draft;
}

proof::Parents remains_of_tree(const Tables& previous, const Renumbering& change) {
    proof::Parents remains(change.after->switches.size(), WEFT_NONE);
    for (const SwitchId id : change.before->switch_ids())
        if (const LinkId up = previous.multicast_parent[id]; up != WEFT_NONE && change.switches[id] != WEFT_NONE)
            remains[change.switches[id]] = change.links[up];
    return remains;
}

/// Those of multicast are included, so that new routes leave room for the tree.
proof::DependencyGraph dependencies_to_respect(const Tables& previous, const Renumbering& change) {
    proof::Broadcast broadcast(*change.before, previous);
    broadcast.use_tree(previous.multicast_parent);
    std::vector<proof::Dependency> turns;
    for (const SwitchId id : change.before->switch_ids()) broadcast.add_turns_at(id, turns);
    proof::DependencyGraph dependencies = *previous.evidence->dependencies;
    dependencies.try_add(turns);
    return dependencies.carried_over(change);
}

}  // namespace

Tables repair_routes(const Tables& previous, const Renumbering& change, const Tables* fresh) {
    proof::DependencyGraph dependencies = dependencies_to_respect(previous, change);
    Draft draft = carry_rows(previous, change, fresh);
    std::vector<Gap> gaps = find_broken_routes(previous, change);
    Rerouter rerouter(draft, dependencies, previous.evidence->with_management.carried_over(change),
                      change.carry(loads_without(gaps, previous)));
    rerouter.reroute(renumbered(std::move(gaps), change));

    return {.network = change.after->network,
            .lfts = draft.rows(),
            .multicast_parent = remains_of_tree(previous, change),
            .roots = renumbered(previous.roots, change),
            .places = previous.places,
            .memo = previous.memo,
            .engine = previous.engine,
            .explanation = previous.explanation,
            .adopted = previous.adopted};
}

}  // namespace weft::repair
