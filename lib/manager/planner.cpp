#include "manager/planner.hpp"

#include "model/link_health.hpp"
#include "plan/blind_ports.hpp"
#include "plan/capacity.hpp"
#include "plan/lid_assignment.hpp"
#include "plan/long_routes.hpp"
#include "plan/lost_cables.hpp"
#include "plan/network_changes.hpp"
#include "plan/routing_report.hpp"
#include "routing/transition/kept_routes.hpp"

namespace weft {
namespace {

/// Faults come in bursts, and their repairs share the worker with the measuring of routes.
constexpr auto kMeasureAfter = 2s;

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
    standstill_.reset();
    long_routes_ = nullptr;
    measurement_.stop();
    passed_over_.clear();
    misfits_.clear();
    given_up_.clear();
    vls_in_force_.reset();
    advice_ = nullptr;
    refused_sls_ = 0;
    must_reroute_ = reroutes_after_thaw_ = false;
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
    if (!fullest_seen_ || last_seen_->links.size() >= fullest_seen_->links.size()) fullest_seen_ = last_seen_;
}

Task Planner::update(std::shared_ptr<const KnownHosts> known_hosts) {
    const Fabric& fabric = context_.fabric;
    const std::vector<PortRef> blind = blind_ports(fabric);
    const std::vector<Lid> unseen = lids_behind(fabric, blind);
    const LidMap none;
    Plan plan{context_.settings, assign_lids(fabric, lid_memory_.lids(), *context_.settings, is_first_, unseen,
                                             plan_ ? plan_->lids : none)};
    plan.known_hosts = known_hosts;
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
    const CapacityProblems misfits = find_capacity_problems(fabric, plan.lids, *plan.settings);
    report_misfits(misfits.problems);
    for (const Guid misfit : misfits.switches) {
        avoided.nodes.insert(misfit);
        frozen.erase(misfit);
    }
    for (const auto& [guid, port] : drained_)
        if (port == 0) frozen.erase(guid);
    const FrozenSwitches kept(fabric, plan.lids, frozen, avoided);
    if (kept.guids().empty()) must_reroute_ |= std::exchange(reroutes_after_thaw_, false);
    undrained_ = kept.avoided();
    avoided = undrained_.with(drained_);
    plan.avoids_any = !avoided.nodes.empty() || !avoided.links.empty();
    NetworkPtr network = standing_compromise(plan);
    if (!network) network = build_network(fabric, plan.lids, plan.settings->max_op_vls, avoided);
    if (network->switches.empty() && std::ranges::any_of(fabric.nodes, &Node::is_switch)) {
        context_.events.emit(event::kDetail.at(Level::error),
                             "the switch at our own port cannot be programmed, so all tables stay as they are");
        plan_.reset();
        co_return;
    }

    bool succeeded = false;
    co_await follow(network, plan, succeeded);
    if (!succeeded) {
        co_await stand_still(network, plan);
        co_return;
    }
    plan.tables = tables_;
    if (!kept.guids().empty()) co_await fit_frozen_switches(kept, plan);
    if (!plan.tables) {
        co_await update(known_hosts);
        co_return;
    }
    co_await keep_blind_routes(blind, unseen, plan);
    plan_ = std::move(plan);
    standstill_.reset();
}

/// Cutting hosts off comes last. Before that, the new routing waits for the switches to recover, and failing that,
/// their routes may conflict with multicast. Leaves the plan without tables if they have to be given up.
Task Planner::fit_frozen_switches(FrozenSwitches frozen, Plan& plan) {
    const auto result = std::make_shared<FrozenSwitches::Result>();
    const auto on_wire = std::make_shared<Takeover::TablesPtr>();
    Offload check(context_.scheduler, WorkQueue::urgent,
                  [=, router = router_, tables = tables_, held = held_rows(*tables_->network)] {
                      *result = frozen.apply_to(tables, true);
                      if (!result->tables && tables->is_plain()) {
                          const routing::Outcome kept =
                              router->adopt(tables->network, held, tables.get(), tables->multicast_uplinks());
                          if (kept.mended) *result = frozen.apply_to(kept.tables, true);
                          if (result->tables) *on_wire = kept.tables;
                      }
                      if (!result->tables) *result = frozen.apply_to(tables, false);
                  });
    co_await check;
    if (*on_wire) {
        tables_ = *on_wire;
        reroutes_after_thaw_ = true;
    }
    plan.tables = result->tables;
    if (plan.tables) co_return;
    const Fabric& fabric = context_.fabric;
    context_.events.emit(
        event::kDetail.at(Level::error),
        "switches that cannot be programmed, among them {}, are now left out with their hosts: with their old "
        "tables {}",
        fabric[fabric.find(*frozen.guids().begin())].name(), result->fault);
    given_up_.insert(frozen.guids().begin(), frozen.guids().end());
}

std::vector<routing::Row> Planner::held_rows(const routing::Network& network) const {
    std::vector<routing::Row> rows;
    for (const weft_switch& entry : network.switches) {
        const Node& node = context_.fabric[context_.fabric.find(entry.guid)];
        rows.push_back(node.likely_lft() ? visible_part(node, *node.likely_lft()) : nullptr);
    }
    return rows;
}

/// Hosts may be running behind a device that has never answered us, and the switches know their LIDs.
Task Planner::keep_blind_routes(std::vector<PortRef> exits, std::vector<Lid> lids, Plan& plan) {
    if (!lids.empty()) {
        std::vector<bool> is_assigned(kMaxUnicastLid + 1);
        for (const auto& [guid, range] : plan.lids) std::fill_n(is_assigned.begin() + range.first, range.count, true);
        std::erase_if(lids, [&](Lid lid) { return is_assigned[lid]; });
    }
    keeps_blind_routes_ = !lids.empty();
    if (!keeps_blind_routes_) co_return;

    const Fabric& fabric = context_.fabric;
    routing::KeptRoutes kept{std::move(lids)};
    for (const PortRef exit : exits) {
        const std::uint32_t number = plan.number_of(fabric[exit.node]);
        if (number != WEFT_NONE) kept.exits.emplace(number, exit.number);
    }
    kept.held = held_rows(*plan.tables->network);
    for (const weft_switch& entry : plan.tables->network->switches)
        kept.frozen.push_back(context_.quarantine.is_frozen({entry.guid, 0}));
    const auto tables = std::make_shared<Takeover::TablesPtr>(plan.tables);
    Offload work(context_.scheduler, WorkQueue::urgent,
                 [tables, kept] { *tables = routing::with_kept_routes(**tables, kept); });
    co_await work;
    plan.tables = *tables;
}

/// No engine can route the fabric, but its old tables still give most paths.
Task Planner::stand_still(NetworkPtr network, Plan plan) {
    const auto tables = std::make_shared<Takeover::TablesPtr>(standstill_ && !tables_ ? standstill_->tables : tables_);
    if (!*tables) {
        const Takeover takeover(context_.fabric, network, nullptr, routing_memory_.record(), router_);
        const std::vector<NetworkPtr> earlier{
            build_network(with_lost_cables(context_.fabric), plan.lids, plan.settings->max_op_vls), fullest_seen_};
        Offload work(context_.scheduler, WorkQueue::urgent, [=] { *tables = takeover.tables_in_force(earlier); });
        co_await work;
    }
    standstill_.reset();
    plan.tables = *tables;
    if (plan.tables) standstill_ = std::move(plan);
}

Task Planner::drop_cables(std::vector<Place> cables, std::shared_ptr<const KnownHosts> known_hosts) {
    // Frozen switches have rows that are not in `tables_`, and one that is left out may be needed now.
    const bool still_holds = plan_ && !compromise_ && context_.quarantine.avoided().nodes.empty();
    const NetworkPtr network = still_holds ? without_cables(tables_->network, cables) : nullptr;
    if (!network) {
        co_await update(known_hosts);
        co_return;
    }
    const bool had_lanes = tables_->uses_lanes();
    bool succeeded = false;
    co_await follow(network, *plan_, succeeded);
    if (!succeeded) co_return;
    plan_->tables = tables_;
    if (keeps_blind_routes_) {
        const std::vector<PortRef> blind = blind_ports(context_.fabric);
        co_await keep_blind_routes(blind, lids_behind(context_.fabric, blind), *plan_);
    }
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
        report_refused_sls(context_.events, *tables_, refused);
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
        context_.events.emit(event::kDetail.at(Level::warning),
                             "what is drained carries routes all the same, as {} needs it; {}", engine, reason);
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
    Offload routing(context_.scheduler, WorkQueue::urgent,
                    [result = std::move(result), job = std::move(job)] { *result = job(); });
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
        context_.events.emit(event::kDetail.at(Level::info),
                             "routing anew: the engines or their options are not those of the last run");
    is_foreign_ = !takeover.is_ours() || record->is_foreign;
    return [takeover] { return takeover.run(); };
}

void Planner::store() {
    RoutingRecord record = record_of(*tables_, passed_over_);
    record.fingerprint = fingerprint_;
    record.is_foreign = is_foreign_;
    routing_memory_.remember(record);
    last_seen_ = fullest_seen_ = nullptr;
    if (rerouted_) measurement_.start(kMeasureAfter, [this] { measure_routes(); });
    if (plan_) vls_in_force_ = plan_->settings->max_op_vls;
    if (std::exchange(wants_comparison_, false)) compare_with_fresh_routing();
}

void Planner::compare_with_fresh_routing() {
    advice_ = std::make_shared<std::string>();
    const auto fresh = std::make_shared<std::uint64_t>(0);
    context_.scheduler.offload(
        WorkQueue::urgent,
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

void Planner::measure_routes() {
    if (!may_have_long_routes(*tables_)) return long_routes_.reset();
    long_routes_ = std::make_shared<std::string>(long_routes_ ? *long_routes_ : "");
    const auto found = std::make_shared<std::string>();
    context_.scheduler.offload(
        WorkQueue::urgent, [found, tables = tables_] { *found = describe_long_routes(*tables); },
        [this, found, latest = std::weak_ptr(long_routes_)] {
            const auto problem = latest.lock();
            if (!problem) return;
            if (!found->empty() && *found != *problem)
                context_.events.emit(event::kDetail.at(Level::error), "{}", *found);
            *problem = *found;
        });
}

std::vector<std::string> Planner::problems() const {
    std::vector<std::string> result = misfits_;
    for (const auto& finding : {long_routes_, advice_})
        if (finding && !finding->empty()) result.push_back(*finding);
    if (tables_ && !tables_->verdict.credit_loop.empty())
        result.push_back("the routing can deadlock, and runs under allow_credit_loops: " +
                         tables_->verdict.credit_loop);
    return result;
}

void Planner::report_misfits(const std::vector<std::string>& problems) {
    for (const std::string& problem : problems)
        if (std::ranges::count(misfits_, problem) == 0)
            context_.events.emit(event::kDetail.at(Level::error), "{}", problem);
    misfits_ = problems;
}

void Planner::report(const routing::Outcome& outcome, const routing::Tables* previous) {
    if (!outcome.mended || !tables_) passed_over_ = outcome.passed_over;
    report_routing(context_.events, outcome, {previous, !tables_, is_foreign_});
    if (previous && outcome.tables && outcome.tables->class_count > 0 &&
        gains_running_switch(*previous->network, *outcome.tables->network))
        context_.events.emit(event::kDetail.at(Level::warning),
                             "disruptive change: running switches have joined, and their hosts may use other SLs");
}

bool Planner::gains_running_switch(const routing::Network& before, const routing::Network& after) const {
    return std::ranges::any_of(after.switches, [&](const weft_switch& entry) {
        return switch_number(before, entry.guid) == WEFT_NONE &&
               context_.fabric[context_.fabric.find(entry.guid)].has_active_link();
    });
}

}  // namespace weft
