#include "manager/planner.hpp"

#include "fabric/link_health.hpp"
#include "manager/frozen_switches.hpp"
#include "manager/routing_report.hpp"
#include "plan/lid_assignment.hpp"
#include "plan/misfits.hpp"
#include "plan/network_changes.hpp"

namespace weft {
namespace {

void avoid_throttled_links(const SweepContext& context, Avoided& avoided) {
    for (NodeId node = 0; node < context.fabric.nodes.size(); ++node)
        for (const PortRef port : context.fabric.linked_ports(node))
            if (context.fabric.is_trunk(port) && is_throttled(context.fabric, port))
                avoided.links.insert(context.place(port));
}

}  // namespace

void Planner::use(std::shared_ptr<const routing::Router> router) {
    must_reroute_ |= tables_ && fingerprint_ != router->fingerprint();
    router_ = std::move(router);
}

void Planner::drain(std::set<Place> places) {
    if (std::exchange(drained_, std::move(places)) != drained_) compromise_.reset();
}

void Planner::forget() {
    tables_ = nullptr;
    plan_.reset();
    passed_over_.clear();
    misfits_.clear();
    given_up_.clear();
    vls_in_force_.reset();
    advice_ = nullptr;
    refused_sls_ = 0;
    must_reroute_ = false;
}

void Planner::watch() {
    const Fabric& fabric = context_.fabric;
    LidMap seen;
    for (const PortRef ref : fabric.end_ports()) {
        const Port& port = fabric[ref];
        if (fabric.is_running(ref) && port.lid() != 0 && port.lid() + port.lid_count() <= kMaxUnicastLid + 1U)
            seen[port.guid] = {port.lid(), static_cast<std::uint16_t>(port.lid_count())};
    }
    lid_memory_.remember(seen);
    last_seen_ = build_network(fabric, seen, context_.settings->max_op_vls);
}

Task Planner::update() {
    const Fabric& fabric = context_.fabric;
    Plan plan{context_.settings, assign_lids(fabric, lid_memory_.lids(), *context_.settings, is_first_)};
    is_first_ = false;
    lid_memory_.remember(plan.lids);
    if (!vls_in_force_) vls_in_force_ = plan.settings->max_op_vls;
    plan.changes_vls = vls_in_force_ != plan.settings->max_op_vls;
    plan.sm_lid = plan.lids[fabric[fabric.local].guid].first;
    Avoided avoided = context_.quarantine.avoided();
    if (plan.settings->avoid_throttled_links) avoid_throttled_links(context_, avoided);
    std::erase_if(given_up_, [&](Guid node) { return !avoided.nodes.contains(node); });
    std::set<Guid> frozen = avoided.nodes;
    std::erase_if(frozen, [&](Guid node) { return given_up_.contains(node); });
    const Misfits misfits = find_misfits(fabric, plan.lids, *plan.settings);
    report_misfits(misfits.problems);
    for (const Guid misfit : misfits.switches) {
        avoided.nodes.insert(misfit);
        frozen.erase(misfit);
    }
    for (const auto& [guid, port] : drained_)
        if (port == 0) frozen.erase(guid);
    const FrozenSwitches kept(fabric, plan.lids, frozen, avoided);
    undrained_ = kept.avoided();
    avoided = undrained_.with(drained_);
    plan.avoids_any = !avoided.nodes.empty() || !avoided.links.empty();
    NetworkPtr network = standing_compromise(plan);
    if (!network) network = build_network(fabric, plan.lids, plan.settings->max_op_vls, avoided);
    if (network->switches.empty() && std::ranges::any_of(fabric.nodes, &Node::is_switch)) {
        context_.log(Level::error, "the switch at our own port cannot be programmed, so all tables stay as they are");
        plan_.reset();
        co_return;
    }

    bool succeeded = false;
    co_await follow(network, plan, succeeded);
    if (!succeeded) co_return;
    plan.tables = tables_;
    if (!kept.guids().empty()) {
        const auto result = std::make_shared<FrozenSwitches::Result>();
        Offload check(context_.scheduler, [result, kept, tables = tables_] { *result = kept.apply_to(tables); });
        co_await check;
        if (!result->tables) {
            context_.log(Level::error,
                         "switches that cannot be programmed, among them {}, are now left out with their hosts: with "
                         "their old tables {}",
                         fabric[fabric.find(*kept.guids().begin())].name(), result->fault);
            given_up_.insert(kept.guids().begin(), kept.guids().end());
            co_await update();
            co_return;
        }
        plan.tables = result->tables;
    }
    plan_ = std::move(plan);
}

Task Planner::drop_cables(std::vector<Place> cables) {
    // Frozen switches have rows that are not in `tables_`, and one that is left out may be needed now.
    const bool still_holds = plan_ && !compromise_ && context_.quarantine.avoided().nodes.empty();
    const NetworkPtr network = still_holds ? without_cables(tables_->network, cables) : nullptr;
    if (!network) {
        co_await update();
        co_return;
    }
    const bool had_lanes = tables_->uses_lanes();
    bool succeeded = false;
    co_await follow(network, *plan_, succeeded);
    if (!succeeded) co_return;
    plan_->tables = tables_;
    plan_->changes_vls = false;
    plan_->moves_only_routes = !had_lanes && !tables_->uses_lanes();
}

/// The network of the tables, if a drain gave way for them and would have to again.
Planner::NetworkPtr Planner::standing_compromise(const Plan& plan) const {
    if (!compromise_ || !tables_ || must_reroute_) return nullptr;
    const NetworkPtr network =
        build_network(context_.fabric, plan.lids, plan.settings->max_op_vls, undrained_.with(*compromise_));
    return is_same(*network, *tables_->network) ? network : nullptr;
}

/// Brings the tables up to date. If no engine can, there is no plan any more.
Task Planner::follow(NetworkPtr network, const Plan& plan, bool& succeeded) {
    rerouted_ = must_reroute_ || !tables_ || !is_same(*tables_->network, *network);
    const auto before = tables_;
    if (rerouted_) co_await route(network, plan);
    succeeded = !rerouted_ || tables_ != before;
    if (!succeeded) co_return plan_.reset();
    // A new policy moves no route, so this is also due where nothing was routed.
    const std::uint16_t refused = router_->refused_sls(*tables_);
    if (std::exchange(refused_sls_, refused) != refused && refused != 0)
        report_refused_sls(context_.log, *tables_, refused);
}

/// Leaves the tables as they are if no engine succeeds.
Task Planner::route(NetworkPtr network, const Plan& plan) {
    const std::uint64_t fingerprint = router_->fingerprint();
    const bool was_demanded = std::exchange(must_reroute_, false);
    const auto result = std::make_shared<Takeover::Result>();
    const std::set<Place> wished = drained_;
    co_await run_job(routing_job(network, was_demanded), result);
    // A drain is a wish, and not worth the engine. Those that are in force may have their cables out, and go last.
    const auto shortfall = [](const routing::Outcome& outcome) {
        return outcome.tables ? outcome.passed_over.size() : SIZE_MAX;
    };
    std::set<Place> honoured = wished;
    compromise_.reset();
    while (!honoured.empty() && shortfall(result->outcome) > (tables_ ? passed_over_.size() : 0)) {
        if (std::erase_if(honoured, [&](Place place) { return !tables_ || is_in(*tables_->network, place); }) == 0)
            honoured.clear();
        const auto milder = std::make_shared<Takeover::Result>();
        const auto wider =
            build_network(context_.fabric, plan.lids, plan.settings->max_op_vls, undrained_.with(honoured));
        co_await run_job(routing_job(wider, was_demanded), milder);
        if (shortfall(milder->outcome) >= shortfall(result->outcome)) continue;
        const auto& [engine, reason] = result->outcome.passed_over.at(shortfall(milder->outcome));
        context_.log(Level::warning, "what is drained carries routes all the same, as {} needs it; {}", engine, reason);
        *result = std::move(*milder);
        if (drained_ == wished) compromise_ = honoured;
    }
    const routing::Outcome& outcome = result->outcome;
    if (outcome.tables) is_foreign_ &= outcome.tables->adopted || outcome.mended;
    report(outcome, tables_ ? tables_.get() : result->predecessor.get());
    if (!outcome.tables) {
        must_reroute_ |= was_demanded;
        co_return;
    }
    const bool is_takeover = !std::exchange(tables_, outcome.tables);
    fingerprint_ = fingerprint;
    must_reroute_ |= fingerprint_ != router_->fingerprint();
    if (!outcome.mended) advice_ = nullptr;
    wants_comparison_ |= is_takeover && tables_->adopted;
}

Task Planner::run_job(Job job, std::shared_ptr<Takeover::Result> result) {
    Offload routing(context_.scheduler, [result = std::move(result), job = std::move(job)] { *result = job(); });
    co_await routing;
}

Planner::Job Planner::routing_job(const NetworkPtr& network, bool afresh) {
    if (tables_ || afresh) {
        return [network, router = router_, previous = tables_, afresh] {
            return Takeover::Result{afresh ? router->route(network, previous.get())
                                           : router->follow(network, *previous)};
        };
    }
    const std::optional<RoutingRecord>& record = routing_memory_.record();
    const Takeover takeover(context_.fabric, network, last_seen_, record, router_);
    if (takeover.is_running() && takeover.settings_differ())
        context_.log(Level::info, "routing anew: the engines or their options are not those of the last run");
    is_foreign_ = !takeover.is_ours() || record->is_foreign;
    return [takeover] { return takeover.run(); };
}

void Planner::store() {
    RoutingRecord record = record_of(*tables_, passed_over_);
    record.fingerprint = fingerprint_;
    record.is_foreign = is_foreign_;
    routing_memory_.remember(record);
    last_seen_ = nullptr;
    if (plan_) vls_in_force_ = plan_->settings->max_op_vls;
    if (std::exchange(wants_comparison_, false)) compare_with_fresh_routing();
}

void Planner::compare_with_fresh_routing() {
    advice_ = std::make_shared<std::string>();
    const auto fresh = std::make_shared<std::uint64_t>(0);
    context_.scheduler.offload(
        [fresh, router = router_, network = tables_->network] {
            if (const auto tables = router->route(network, nullptr).tables) *fresh = tables->verdict.worst_link_load;
        },
        [fresh, advice = advice_, kept = tables_->verdict.worst_link_load] {
            if (*fresh > 0 && *fresh * 5 <= kept * 4)
                *advice = fmt::format(
                    "the routes that were kept put {} host pairs on one link; weftctl reroute would "
                    "lower that to {}",
                    kept, *fresh);
        });
}

std::vector<std::string> Planner::problems() const {
    std::vector<std::string> result = misfits_;
    if (advice_ && !advice_->empty()) result.push_back(*advice_);
    if (tables_ && !tables_->verdict.credit_loop.empty())
        result.push_back("the routing can deadlock, and runs under allow_credit_loops: " +
                         tables_->verdict.credit_loop);
    return result;
}

void Planner::report_misfits(const std::vector<std::string>& problems) {
    for (const std::string& problem : problems)
        if (std::ranges::count(misfits_, problem) == 0) context_.log(Level::error, "{}", problem);
    misfits_ = problems;
}

void Planner::report(const routing::Outcome& outcome, const routing::Tables* previous) {
    if (!outcome.mended || !tables_) passed_over_ = outcome.passed_over;
    report_routing(context_.log, outcome, {previous, !tables_, is_foreign_});
    if (previous && outcome.tables && outcome.tables->class_count > 0 &&
        gains_running_switch(*previous->network, *outcome.tables->network))
        context_.log(Level::warning,
                     "disruptive change: running switches have joined, and their hosts may use other SLs");
}

bool Planner::gains_running_switch(const routing::Network& before, const routing::Network& after) const {
    return std::ranges::any_of(after.switches, [&](const weft_switch& entry) {
        return switch_number(before, entry.guid) == WEFT_NONE &&
               context_.fabric[context_.fabric.find(entry.guid)].has_active_link();
    });
}

}  // namespace weft
