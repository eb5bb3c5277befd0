#include "routing/adaptive/spread.hpp"

#include "routing/adaptive/numbering.hpp"
#include "routing/adaptive/pruner.hpp"
#include "routing/adaptive/turn_budget.hpp"
#include "routing/proof/changed_groups.hpp"

namespace weft::routing {
namespace {

/// By switch.
std::vector<GroupRow> frozen_groups(const Graph& graph, const Adaptivity& adaptivity) {
    std::vector<GroupRow> rows(graph.switches.size());
    for (const auto& [guid, groups] : adaptivity.frozen)
        if (const SwitchId id = graph.find_switch(guid); id != WEFT_NONE) rows[id] = groups;
    return rows;
}

/// A frozen switch keeps a dead port in its masks, but does not choose it.
GroupRow without_dead_ports(const Graph& graph, SwitchId id, Groups groups) {
    PortSet alive;
    for (const LinkId link : graph.links_from(id)) alive.set(graph.port(link));
    for (PortSet& ports : groups.ports) ports &= alive;
    std::vector<std::uint16_t> entries(graph.lid_limit, kNoGroup);
    for (std::size_t lid = 0; lid < entries.size(); ++lid)
        if (groups.ports_for(lid) && groups.ports_for(lid)->any()) entries[lid] = groups.entry(lid);
    groups.entries = std::make_shared<const std::vector<std::uint16_t>>(std::move(entries));
    return std::make_shared<const Groups>(std::move(groups));
}

void overlay(std::vector<GroupRow>& rows, const std::vector<GroupRow>& others) {
    for (std::size_t id = 0; id < rows.size(); ++id)
        if (others[id]) rows[id] = others[id];
}

/// Frozen switches cannot give way. A turn from down to up serves a few detours, and so gives way first.
TurnBudget::Rank rank_turns(const Graph& graph, const GroupDraft& draft, const std::vector<GroupRow>& frozen) {
    return [&](const proof::Dependency& turn) {
        const weft_link& in = graph.links[turn.from.link];
        if (frozen[in.from] || frozen[in.to]) return 0;
        const auto& depths = draft.depths;
        const bool turns_up =
            !depths.empty() && depths[in.to] > std::max(depths[in.from], depths[graph.to(turn.to.link)]);
        return turns_up ? 2 : 1;
    };
}

void attach_evidence(Tables& tables, const proof::GroupTraffic& traffic, const TurnBudget& budget) {
    const proof::Evidence& known = *tables.evidence;
    proof::Evidence evidence{known.wiring, budget.with(traffic.between_hosts), known.with_management, known.link_loads,
                             known.has_foreign_turns};
    evidence.with_management.add_all(traffic.with_management);
    tables.verdict.vls |= traffic.vls;
    if (tables.verdict.management_is_safe)
        tables.verdict.management_is_safe = proof::find_cycle(evidence.with_management).empty();
    tables.evidence = std::make_shared<const proof::Evidence>(std::move(evidence));
}

/// Returns false if that takes a whole proof, which old turns cannot get in the way of.
bool prove_from_previous(Tables& tables, const Tables& previous, const TurnBudget& budget) {
    const std::optional<proof::GroupTraffic> traffic = proof::changed_group_traffic(tables, previous);
    if (!traffic || !traffic->astray.empty() || !budget.fits_at_once(traffic->between_hosts)) return false;
    Tables proved = tables;
    attach_evidence(proved, *traffic, budget);
    if (proved.verdict.management_is_safe != tables.verdict.management_is_safe) return false;
    tables = std::move(proved);
    return true;
}

/// Numbers, proves and prunes until the proof holds. Returns false if it never does.
bool add_proved_groups(Tables& tables, const Tables& proved, const Adaptivity& adaptivity,
                       const std::unordered_map<std::uint64_t, GroupRow>& held, const Tables* previous) {
    const auto& wiring = proved.evidence->wiring;
    const Graph& graph = *wiring;
    std::vector<GroupRow> frozen = frozen_groups(graph, adaptivity);
    for (const SwitchId id : graph.switch_ids())
        if (frozen[id]) frozen[id] = without_dead_ports(graph, id, *frozen[id]);
    GroupDraft draft = draft_groups(graph, proved, adaptivity);
    Pruner pruner(graph, proved, frozen, draft);
    TurnBudget budget(proved, rank_turns(graph, draft, frozen));
    for (bool may_build_on_previous = previous && adaptivity.frozen.empty();; may_build_on_previous = false) {
        tables.groups = number_groups(graph, draft, adaptivity, held, previous);
        overlay(tables.groups, frozen);
        if (may_build_on_previous && prove_from_previous(tables, *previous, budget)) return true;
        const std::vector<proof::Destination> grouped = proof::grouped_destinations(graph, tables);
        proof::GroupTraffic traffic = proof::follow_groups(wiring, tables, grouped);
        if (traffic.astray.empty()) {
            const std::vector<proof::Dependency> refused = budget.refused(traffic.between_hosts);
            if (refused.empty()) {
                attach_evidence(tables, traffic, budget);
                return true;
            }
            traffic = proof::follow_groups(wiring, tables, grouped, refused);
        }
        if (!pruner.prune(traffic)) return false;
    }
}

}  // namespace

std::shared_ptr<const Tables> spread(const std::shared_ptr<const Tables>& proved, const Adaptivity& adaptivity,
                                     const std::unordered_map<std::uint64_t, GroupRow>& held, const Tables* previous) {
    if (adaptivity.switches.empty() && adaptivity.frozen.empty()) return proved;
    const Graph& graph = *proved->evidence->wiring;
    auto tables = std::make_shared<Tables>(*proved);
    tables->groups.resize(graph.switches.size());
    // Where a credit loop has been allowed, no group can be proved.
    const bool is_provable = proved->evidence->dependencies && proved->verdict.credit_loop.empty();
    if (is_provable && !add_proved_groups(*tables, *proved, adaptivity, held, previous)) return nullptr;
    overlay(tables->groups, frozen_groups(graph, adaptivity));
    if (std::ranges::all_of(tables->groups, [](const GroupRow& row) { return !row; })) return proved;
    return tables;
}

}  // namespace weft::routing
