#include "routing/repair/repair.hpp"

#include <algorithm>

#include "routing/graph/routes.hpp"
#include "routing/proof/proof.hpp"
#include "routing/repair/detours.hpp"
#include "routing/repair/displacement.hpp"
#include "routing/repair/inheritance.hpp"
#include "routing/repair/parallel_links.hpp"
#include "routing/repair/placement.hpp"
#include "routing/repair/rerouter.hpp"
#include "routing/repair/restorer.hpp"
#include "routing/repair/surviving_turns.hpp"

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
    if (change.lost_links.empty()) return gaps;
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

/// The links of an absent host look idle. Detours that crowd onto them would overload them when it returns.
void reserve_for_absent_hosts(const Change& change, std::vector<std::uint64_t>& loads) {
    const routing::Graph& graph = *change.after;
    const std::vector<proof::Destination> by_lid = proof::destinations_by_lid(graph);
    std::vector<LinkId> next;
    for (std::span rest(change.displaced->entries); !rest.empty();) {
        const std::uint16_t lid = rest.front().lid;
        const auto entries = change.home_entries(lid);
        rest = rest.subspan(entries.size());
        const bool is_present = lid < by_lid.size() && by_lid[lid].endpoint;
        if (is_present || std::ranges::count(entries, 0, &Change::Entry::port) > 0) continue;
        next.assign(graph.switches.size(), WEFT_NONE);
        for (const Change::Entry& entry : entries)
            if (const SwitchId id = change.entry_switches[entry.at]; id != WEFT_NONE)
                next[id] = graph.link_at(id, entry.port);
        for (const SwitchId source : graph.switches_with_hosts()) {
            SwitchId at = source;
            for (std::size_t hops = 0; next[at] != WEFT_NONE && hops < next.size(); ++hops) {
                loads[next[at]] += graph.hosts()[source];
                at = graph.to(next[at]);
            }
        }
    }
}

/// By LID, the switches whose routes are broken, or are only proposed.
std::vector<Gap> gaps_by_lid(std::vector<Gap> broken, const Change& change) {
    std::vector<Gap> gaps;
    for (const proof::Destination& to : proof::destinations_by_lid(*change.after)) gaps.push_back({to, {}});
    for (Gap& gap : broken) gaps[gap.destination.lid].cut_off = renumbered(std::move(gap.cut_off), change);
    for (Gap& gap : gaps) std::ranges::copy(change.arrived_switches, std::back_inserter(gap.cut_off));
    return gaps;
}

/// The routes of a switch that had no hosts were only proved to arrive.
void check_new_senders(const DraftRoutes& routes, const Change& change, proof::DependencyGraph& dependencies,
                       std::vector<Gap>& gaps) {
    Turns turns;
    for (const SwitchId was : change.before->switch_ids()) {
        const SwitchId id = change.switches[was];
        if (id == WEFT_NONE || change.before->hosts()[was] > 0 || routes.graph.hosts()[id] == 0) continue;
        for (Gap& gap : gaps) {
            const proof::Destination& to = gap.destination;
            if (!to.endpoint || !to.is_host() || std::ranges::count(gap.cut_off, id) > 0) continue;
            turns.clear();
            if (routes.add_turns(id, to, turns) && dependencies.try_add(turns)) continue;
            gap.cut_off.push_back(id);
            gap.cut_off = routes.with_upstream(std::move(gap.cut_off), to.lid);
        }
    }
}

void route_arrivals(const DraftRoutes& routes, const Change& change, bool has_advice,
                    proof::DependencyGraph& dependencies, Rerouter& rerouter) {
    const routing::Ids ids = routes.graph.switch_ids();
    Gap gap{{}, {ids.begin(), ids.end()}};
    // Those that return have a claim to their links.
    for (const bool is_new : {false, true}) {
        for (const proof::Destination& to : change.arrived) {
            if (std::ranges::binary_search(change.new_lids, to.lid, {}, &proof::Destination::lid) != is_new) continue;
            if (is_new && !has_advice && to.is_host()) propose_routes(routes, to, rerouter.loads(to), dependencies);
            gap.destination = to;
            rerouter.reroute(gap);
        }
    }
}

void fill_gaps(const DraftRoutes& routes, const Tables& previous, const Change& change, bool has_advice, Effort effort,
               proof::DependencyGraph& dependencies) {
    const bool has_escape = effort == Effort::with_escape;
    std::vector<Gap> broken = find_broken_routes(previous, change);
    std::vector<std::uint64_t> loads = change.carry(loads_without(broken, previous));
    if (change.lacks_links || !change.new_lids.empty()) reserve_for_absent_hosts(change, loads);
    Rerouter rerouter(routes, dependencies, previous.evidence->with_management.carried_over(change), std::move(loads));
    if (has_escape) rerouter.escape_along(routes.lanes.multicast_parent);
    std::vector<Gap> gaps = gaps_by_lid(std::move(broken), change);
    for (const proof::Destination& to : change.arrived) gaps[to.lid] = {};
    if (effort <= Effort::home_first) rerouter.trust_entries();
    if (effort == Effort::exact) check_new_senders(routes, change, dependencies, gaps);
    for (const Gap& gap : gaps) {
        if (!gap.destination.endpoint) continue;
        if (has_escape && gap.destination.is_host())
            rerouter.refit(gap);
        else if (!gap.cut_off.empty())
            rerouter.reroute(gap);
    }
    route_arrivals(routes, change, has_advice, dependencies, rerouter);
}

}  // namespace

Tables repair_routes(const Tables& previous, const Change& change, const Tables* advice, Effort effort,
                     bool is_adaptive) {
    Tables tables = inherit_all_but_lfts(previous, change, advice);
    Draft draft = inherit_lfts(previous, change, advice);
    const DraftRoutes routes{*change.after, tables, draft};
    if (is_adaptive) propose_parallel_links(previous, change, tables, draft);
    const bool has_gaps = !change.lost_links.empty() || !change.arrived.empty() || !change.arrived_switches.empty();
    std::optional<proof::DependencyGraph> dependencies;
    if (effort >= Effort::exact)
        dependencies = surviving_turns(previous, change, tables);
    else if (has_gaps)
        dependencies = dependencies_with_multicast(previous).carried_over(change);
    if (effort == Effort::with_escape) dependencies = turns_with_escape(previous, change, *dependencies, tables);
    if (has_gaps || effort == Effort::with_escape)
        fill_gaps(routes, previous, change, advice != nullptr, effort, *dependencies);
    restore_home_routes(routes, change, effort >= Effort::exact ? &*dependencies : nullptr);
    if (effort == Effort::home_first) refit_detours(routes, change, tables);
    tables.lfts = draft.rows();

    Displacement books(change.displaced.get(), tables, *change.after);
    books.note_changes_since(previous, draft.changed_lids());
    if (advice) books.note_entries(*advice, change.new_lids);
    tables.displaced = books.finish();
    return tables;
}

}  // namespace weft::repair
