#include "plan/route_planner.hpp"

#include "plan/basis.hpp"
#include "plan/blind_ports.hpp"
#include "plan/job_entries.hpp"
#include "plan/job_plan.hpp"
#include "plan/lost_cables.hpp"
#include "plan/network_changes.hpp"
#include "plan/routing_report.hpp"
#include "routing/host/owed_routes.hpp"
#include "routing/transition/kept_routes.hpp"

namespace weft {
namespace {

/// How many engines had to be passed over. The most if all were.
std::size_t engines_failed(const routing::Outcome& outcome) {
    return outcome.tables ? outcome.passed_over.size() : SIZE_MAX;
}

bool gains_running_switch(const Fabric& fabric, const routing::Network& before, const routing::Network& after) {
    return std::ranges::any_of(after.switches, [&](const weft_switch& entry) {
        return switch_number(before, entry.guid) == WEFT_NONE && fabric[fabric.find(entry.guid)].has_active_link();
    });
}

}  // namespace

RoutePlanner::RoutePlanner(const Fabric& fabric, const PlanInput& input, Plan& plan, EventSink& events)
    : fabric_(fabric),
      input_(input),
      plan_(plan),
      basis_(plan.basis),
      events_(events),
      router_(std::make_shared<const routing::Router>(input.router->cancelled_by(input.stop))) {}

RoutePlanner::NetworkPtr RoutePlanner::network_without(const Avoided& avoided) const {
    return build_network(fabric_, plan_.lids, plan_.settings->max_op_vls, avoided);
}

/// Drains that had to give way are not tried again while nothing else changes.
RoutePlanner::NetworkPtr RoutePlanner::network_to_route(const Avoided& avoided) const {
    if (basis_.honoured_drains && basis_.tables && !basis_.must_reroute && !routing::owes_routes(*basis_.tables)) {
        NetworkPtr network = network_without(avoided.with(*basis_.honoured_drains));
        if (is_same(*network, *basis_.tables->network)) return network;
    }
    return network_without(avoided.with(basis_.drained));
}

bool RoutePlanner::route(const FrozenSwitches& frozen) {
    const Avoided& avoided = frozen.avoided();
    if (frozen.guids().empty() && basis_.reroutes_after_thaw) {
        basis_.must_reroute = true;
        basis_.reroutes_after_thaw = false;
    }
    plan_.avoids_any = !avoided.nodes.empty() || !avoided.links.empty() || !basis_.drained.empty();
    plan_.tables = nullptr;
    plan_.is_routed = false;
    const NetworkPtr network = network_to_route(avoided);
    if (network->switches.empty() && std::ranges::any_of(fabric_.nodes, &Node::is_switch)) {
        events_.emit(event::kRoutingFailed,
                     "the switch at our own port cannot be programmed, so all tables stay as they are");
        return false;
    }
    const bool is_current = !basis_.must_reroute && basis_.tables && is_same(*basis_.tables->network, *network) &&
                            !routing::owes_routes(*basis_.tables);
    if (is_current && !plan_.has_new_tables) plan_.is_mended = true;
    if (!is_current && !renew_tables(network, avoided)) {
        keep_tables_in_force(network);
        return false;
    }
    if (input_.rebalances && plan_.is_mended && basis_.tables->left_to_host != 0) rebalance();
    plan_.tables = basis_.tables;
    plan_.is_routed = true;
    return true;
}

void RoutePlanner::rebalance() {
    const auto& fresh = input_.fresh_routing;
    const bool is_comparable = fresh && fresh->network == basis_.tables->network;
    const auto tables = router_->rebalance(basis_.tables, is_comparable ? fresh : nullptr).tables;
    if (tables == basis_.tables) return;
    events_.emit(event::kRouting, "rebalancing: the worst link had {} host pairs, and now has {}",
                 basis_.tables->verdict.worst_link_load, tables->verdict.worst_link_load);
    basis_.tables = tables;
    plan_.has_new_tables = true;
}

bool RoutePlanner::mend(const FrozenSwitches& frozen) {
    const routing::Network& before = *basis_.tables->network;
    Avoided avoided = frozen.avoided().with(basis_.honoured_drains.value_or(basis_.drained));
    const NetworkPtr whole = network_without(avoided);
    for (const weft_switch& entry : whole->switches)
        if (switch_number(before, entry.guid) == WEFT_NONE) avoided.nodes.insert(entry.guid);
    for (const weft_link& link : whole->links) {
        const Place place{whole->switches[link.from].guid, link.port};
        if (!is_in(before, place)) avoided.links.insert(place);
    }
    const NetworkPtr network = network_without(avoided);
    std::set<Guid> left_out;
    for (const weft_endpoint& port : whole->endpoints) left_out.insert(port.guid);
    for (const weft_endpoint& port : network->endpoints) left_out.erase(port.guid);
    if (std::ranges::any_of(before.endpoints, [&](const weft_endpoint& port) { return left_out.contains(port.guid); }))
        return false;

    plan_.has_new_tables = !is_same(*network, before);
    plan_.tables = plan_.has_new_tables ? basis_.router->mend(network, *basis_.tables) : basis_.tables;
    if (!plan_.tables) return false;
    router_ = basis_.router;
    basis_.tables = plan_.tables;
    plan_.is_routed = true;
    plan_.is_mended = true;
    return true;
}

/// Leaves the basis's tables as they are if no engine succeeds.
bool RoutePlanner::renew_tables(const NetworkPtr& network, const Avoided& avoided) {
    Takeover::Result result = run_router(network);
    drop_drains(result, avoided);
    const std::shared_ptr<const routing::Tables> previous = basis_.tables;
    note_outcome(plan_, result.outcome, input_.router);
    report(result, previous.get());
    return result.outcome.tables != nullptr;
}

Takeover::Result RoutePlanner::run_router(const NetworkPtr& network) {
    if (basis_.must_reroute) return {router_->route(network, basis_.tables.get())};
    if (basis_.tables) return {router_->follow(network, *basis_.tables)};
    const Takeover takeover(fabric_, network, input_.sightings.last, input_.record, input_.copied_lfts.get(), router_);
    if (takeover.is_running() && takeover.settings_differ() && takeover.follows_copy())
        events_.emit(
            event::kRouting,
            "the last master had other engines or options; its routes stay if they can, until weftctl reroute");
    else if (takeover.is_running() && takeover.settings_differ())
        events_.emit(event::kRouting, "routing anew: the engines or their options are not those of the last run");
    basis_.is_foreign = !(takeover.is_ours() || takeover.follows_copy()) || input_.record->is_foreign;
    return takeover.run();
}

/// Drops drains rather than fall back to a worse engine. Those that are in force may have their cables out, and go
/// last.
void RoutePlanner::drop_drains(Takeover::Result& result, const Avoided& avoided) {
    const std::size_t failed_before = basis_.tables ? basis_.passed_over.size() : 0;
    const auto is_new = [&](Place place) { return !basis_.tables || is_in(*basis_.tables->network, place); };
    std::set<Place> honoured = basis_.drained;
    basis_.honoured_drains.reset();
    while (!honoured.empty() && engines_failed(result.outcome) > failed_before) {
        if (std::ranges::any_of(honoured, is_new))
            std::erase_if(honoured, is_new);
        else
            honoured.clear();
        Takeover::Result other = run_router(network_without(avoided.with(honoured)));
        if (engines_failed(other.outcome) >= engines_failed(result.outcome)) continue;
        // A repair can often do without what the engine needs.
        if (const auto mended = router_->mend(network_without(avoided.with(basis_.drained)), *other.outcome.tables)) {
            result = std::move(other);
            result.outcome.tables = mended;
            basis_.honoured_drains.reset();
            return;
        }
        const routing::PassedOver& engine = result.outcome.passed_over.at(engines_failed(other.outcome));
        events_.emit(event::kRoutingProblem, "what is drained carries routes all the same, as {} needs it; {}",
                     engine.engine, engine.reason);
        result = std::move(other);
        basis_.honoured_drains = honoured;
    }
}

void RoutePlanner::report(const Takeover::Result& result, const routing::Tables* last) {
    const routing::Tables* previous = last ? last : result.predecessor.get();
    const routing::Tables* tables = result.outcome.tables.get();
    report_routing(events_, result.outcome, {previous, !last, basis_.is_foreign});
    if (previous && tables && tables->class_count > 0 &&
        gains_running_switch(fabric_, *previous->network, *tables->network))
        events_.emit(event::kDisruptiveChange,
                     "disruptive change: running switches have joined, and their hosts may use other SLs");
}

/// No engine can route the fabric, but its old tables still give most paths.
void RoutePlanner::keep_tables_in_force(const NetworkPtr& network) {
    plan_.tables = basis_.tables;
    if (!plan_.tables && input_.previous) plan_.tables = input_.previous->tables;
    if (plan_.tables) return;
    const Takeover takeover(fabric_, network, nullptr, input_.record, input_.copied_lfts.get(), router_);
    const NetworkPtr mended = build_network(with_lost_cables(fabric_), plan_.lids, plan_.settings->max_op_vls);
    plan_.tables = takeover.tables_in_force({mended, input_.sightings.fullest});
}

/// Cutting hosts off comes last. Before that, jobs lose their routes, then the new routing waits for the switches to
/// recover, and failing that, multicast loses the branches that conflict with their routes.
bool RoutePlanner::fit_frozen_switches(const FrozenSwitches& frozen) {
    if (frozen.guids().empty()) return true;
    const auto tables = basis_.tables;
    FrozenSwitches::Result result = frozen.apply_to(plan_.tables, input_.frozen_masks, true);
    if (!result.tables && plan_.job_routes) {
        add_job_routes(plan_, input_, JobEffort::suspend);
        result = frozen.apply_to(tables, input_.frozen_masks, true);
    }
    if (!result.tables && tables->is_plain()) {
        const routing::Outcome kept = router_->adopt(tables->network, held_engine_rows(*tables->network), tables.get(),
                                                     tables->multicast_uplinks());
        if (kept.mended) result = frozen.apply_to(kept.tables, input_.frozen_masks, true);
        if (result.tables) {
            basis_.tables = kept.tables;
            basis_.reroutes_after_thaw = true;
        }
    }
    if (!result.tables) result = frozen.apply_to(tables, input_.frozen_masks, false);
    plan_.tables = result.tables;
    if (plan_.tables) return true;
    const Guid first = *frozen.guids().begin();
    events_.emit(event::kRoutingFailed.about(first),
                 "switches that cannot be programmed, among them {}, are now left out with their hosts: with their old "
                 "tables {}",
                 fabric_[fabric_.find(first)].name(), result.fault);
    basis_.given_up.insert(frozen.guids().begin(), frozen.guids().end());
    return false;
}

std::vector<routing::Row> RoutePlanner::held_rows(const routing::Network& network) const {
    std::vector<routing::Row> rows;
    for (const weft_switch& entry : network.switches) {
        const Node& node = fabric_[fabric_.find(entry.guid)];
        rows.push_back(node.likely_lft() ? visible_part(node, *node.likely_lft()) : nullptr);
    }
    return rows;
}

std::vector<routing::Row> RoutePlanner::held_engine_rows(const routing::Network& network) const {
    const JobEntries moved(job_routes_in_force(input_));
    std::vector<routing::Row> rows = held_rows(network);
    for (std::size_t id = 0; id < rows.size(); ++id) rows[id] = moved.undone_in(network.switches[id].guid, rows[id]);
    return rows;
}

void RoutePlanner::keep_blind_routes() {
    const std::vector<PortRef> exits = blind_ports(fabric_);
    routing::KeptRoutes kept{lids_behind(fabric_, exits)};
    basis_.has_blind_routes = !kept.lids.empty();
    if (!basis_.has_blind_routes) return;
    std::vector<bool> is_planned(kMaxUnicastLid + 1);
    for (const auto& [guid, range] : plan_.lids) std::fill_n(is_planned.begin() + range.first, range.count, true);
    for (const weft_endpoint& port : plan_.tables->network->endpoints)
        std::fill_n(is_planned.begin() + port.lid, port.lid_count, true);
    std::erase_if(kept.lids, [&](Lid lid) { return is_planned[lid]; });
    if (kept.lids.empty()) return;
    for (const PortRef exit : exits) {
        const std::uint32_t number = plan_.number_of(fabric_[exit.node]);
        if (number != WEFT_NONE) kept.exits.emplace(number, exit.number);
    }
    kept.held = held_rows(*plan_.tables->network);
    for (const weft_switch& entry : plan_.tables->network->switches)
        kept.frozen.push_back(input_.held.nodes.contains(entry.guid));
    plan_.tables = routing::with_kept_routes(*plan_.tables, kept);
}

}  // namespace weft
