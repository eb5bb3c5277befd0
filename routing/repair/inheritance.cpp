#include "routing/repair/inheritance.hpp"

#include <algorithm>

#include "base/error.hpp"

namespace weft::repair {
namespace {

using routing::Tables;

std::vector<routing::Row> carry_rows(const std::vector<routing::Row>& rows, const Change& change) {
    std::vector<routing::Row> carried(change.after->switches.size());
    for (const SwitchId id : change.before->switch_ids())
        if (change.switches[id] != WEFT_NONE) carried[change.switches[id]] = rows[id];
    return carried;
}

/// Calls `visit` with each switch and home entry of what has returned.
template <typename Visit>
void visit_returning_entries(const Change& change, Visit visit) {
    const routing::Graph& graph = *change.after;
    std::vector<bool> has_arrived(graph.switches.size());
    for (const SwitchId id : change.arrived_switches) has_arrived[id] = true;
    enum class Lid : std::uint8_t { other, old, returned };
    std::vector<Lid> kinds(graph.lid_limit, Lid::other);
    for (const weft_endpoint& port : graph.endpoints) std::fill_n(&kinds[port.lid], port.lid_count, Lid::old);
    for (const proof::Destination& to : change.arrived) kinds[to.lid] = Lid::returned;
    for (const proof::Destination& to : change.new_lids) kinds[to.lid] = Lid::other;
    for (std::uint32_t lid = 0; lid < graph.lid_limit; ++lid) {
        if (kinds[lid] == Lid::other || (kinds[lid] == Lid::old && change.arrived_switches.empty())) continue;
        for (const Change::Entry& entry : change.home_entries(lid)) {
            const SwitchId id = change.entry_switches[entry.at];
            if (id != WEFT_NONE && (kinds[lid] == Lid::returned || has_arrived[id])) visit(id, entry);
        }
    }
}

/// Calls `visit` with each switch and LID of which one is new, and that switch's number in `advice`.
template <typename Visit>
void visit_new_entries(const Change& change, const Tables& advice, Visit visit) {
    const routing::Graph& graph = *change.after;
    for (const SwitchId id : graph.switch_ids()) {
        const SwitchId there = switch_number(*advice.network, graph.switches[id].guid);
        for (const proof::Destination& to : change.new_lids) visit(id, to.lid, there);
        if (!std::ranges::binary_search(change.new_switches, id)) continue;
        for (std::uint32_t lid = 0; lid < graph.lid_limit; ++lid) visit(id, lid, there);
    }
}

std::vector<std::uint8_t> inherit_port_classes(const Change& change, const Tables* advice) {
    std::vector<std::uint8_t> classes = change.port_classes;
    for (std::size_t link = 0; link < classes.size(); ++link) {
        if (classes[link] != routing::kUnknownClass) continue;
        if (!advice || advice->network != change.after->network) fail("only the engine knows the VLs of a new cable");
        classes[link] = advice->port_classes[link];
    }
    return classes;
}

/// A path has one SL both ways, so all ports of a switch have the same, and only a new switch needs an engine.
std::vector<routing::Row> inherit_path_sls(const Tables& previous, const Change& change, const Tables* advice) {
    if (change.arrived.empty() && change.arrived_switches.empty() &&
        change.before->lid_limit == change.after->lid_limit)
        return carry_rows(previous.path_sls, change);
    const routing::Graph& graph = *change.after;
    const auto unknown = WEFT_NO_PORT;
    std::vector<routing::Row> rows = carry_rows(previous.path_sls, change);
    const auto zeros = std::make_shared<const std::vector<std::uint8_t>>(change.before->lid_limit);
    for (const SwitchId id : change.switches)
        if (id != WEFT_NONE && !rows[id]) rows[id] = zeros;
    Draft sls(std::move(rows), graph.lid_limit);
    for (const proof::Destination& to : change.arrived) sls.clear(to.lid);
    visit_returning_entries(change, [&](SwitchId id, const Change::Entry& entry) { sls.set(id, entry.lid, entry.sl); });

    const auto known_sl = [&](SwitchId from, SwitchId to) -> std::uint8_t {
        for (const weft_endpoint& port : graph.endpoints_on(to))
            if (sls.port(from, port.lid) != unknown) return sls.port(from, port.lid);
        return unknown;
    };
    const std::vector<proof::Destination> by_lid = proof::destinations_by_lid(graph);
    for (const SwitchId id : graph.switch_ids()) {
        for (std::uint32_t lid = 0; lid < graph.lid_limit; ++lid) {
            if (sls.port(id, lid) != unknown) continue;
            const weft_endpoint* to = by_lid[lid].endpoint;
            std::uint8_t sl = to ? known_sl(to->attached_to, id) : 0;
            if (sl == unknown && !advice) fail("only the engine knows the SLs of a new switch");
            if (sl == unknown) sl = advice->path_sl(switch_number(*advice->network, graph.switches[id].guid), lid);
            sls.set(id, lid, sl);
        }
    }
    return sls.rows();
}

std::vector<LinkId> remains_of_tree(const Tables& previous, const Change& change) {
    std::vector<LinkId> remains(change.after->switches.size(), WEFT_NONE);
    for (const SwitchId id : change.before->switch_ids())
        if (const LinkId up = previous.multicast_parent[id]; up != WEFT_NONE && change.switches[id] != WEFT_NONE)
            remains[change.switches[id]] = change.links[up];
    return remains;
}

}  // namespace

std::vector<SwitchId> renumbered(std::vector<SwitchId> ids, const proof::Renumbering& change) {
    for (SwitchId& id : ids) id = change.switches[id];
    std::erase(ids, WEFT_NONE);
    return ids;
}

Tables inherit_all_but_lfts(const Tables& previous, const Change& change, const Tables* advice) {
    Tables tables{.network = change.after->network,
                  .proposed_groups =
                      advice && advice->engine == previous.engine ? advice->proposed_groups : previous.proposed_groups,
                  .class_count = previous.class_count,
                  .vl_maps = previous.vl_maps,
                  .multicast_parent = remains_of_tree(previous, change),
                  .roots = renumbered(previous.roots, change),
                  .places = previous.places,
                  .memo = previous.memo,
                  .engine = previous.engine,
                  .explanation = previous.explanation,
                  .left_to_host = previous.left_to_host,
                  .adopted = previous.adopted};
    if (previous.class_count > 0) tables.port_classes = inherit_port_classes(change, advice);
    if (!previous.path_sls.empty()) tables.path_sls = inherit_path_sls(previous, change, advice);
    if (advice) tables.places.insert(advice->places.begin(), advice->places.end());
    return tables;
}

Draft inherit_lfts(const Tables& previous, const Change& change, const Tables* advice) {
    Draft draft(carry_rows(previous.lfts, change), change.after->lid_limit);
    if (!change.departed.empty() || !change.arrived.empty()) draft.own_all();
    for (const proof::Destination& departed : change.departed)
        if (departed.lid < change.after->lid_limit) draft.clear(departed.lid);
    visit_returning_entries(change,
                            [&](SwitchId id, const Change::Entry& entry) { draft.set(id, entry.lid, entry.port); });
    if (!advice) return draft;
    visit_new_entries(change, *advice, [&](SwitchId id, std::uint16_t lid, SwitchId there) {
        draft.set(id, lid, advice->forwarding(there).port(lid));
    });
    return draft;
}

}  // namespace weft::repair
