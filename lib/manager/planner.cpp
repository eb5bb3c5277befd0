#include "manager/planner.hpp"

#include "discover/cable_check.hpp"
#include "plan/final_tables.hpp"
#include "plan/host_plan.hpp"
#include "plan/job_entries.hpp"
#include "plan/job_plan.hpp"
#include "plan/job_report.hpp"
#include "plan/repair_plan.hpp"
#include "plan/takeover.hpp"
#include "plan/virtual_plan.hpp"
#include "routing/host/owed_routes.hpp"

namespace weft {
namespace {

/// A plan that takes less than this is awaited without a look at the traps.
constexpr auto kShortPlan = 10ms;

}  // namespace

/// One try at a plan off the loop. Destroying it cancels the work.
class Planner::Job {
public:
    Job(Scheduler& scheduler, WorkQueue queue, PlanInput input, Way way, Wakeup& wakeup) {
        input.stop = stop_.get_token();
        const auto work = [input, way = std::move(way), result = result_] {
            try {
                if (!input.stop.stop_requested()) result->plan = way(input, result->events);
            } catch (const routing::Cancelled&) {
                result->plan.reset();
            }
        };
        scheduler.offload(queue, work, [this, &wakeup, stop = input.stop] {
            if (stop.stop_requested()) return;
            is_done_ = true;
            wakeup.wake();
        });
    }
    Job(const Job&) = delete;
    Job& operator=(const Job&) = delete;
    ~Job() { stop_.request_stop(); }

    bool is_done() const { return is_done_; }
    /// Once it is done.
    std::optional<Plan> take_plan(EventSink& events) {
        for (const Event& event : result_->events.events)
            if (events.wants(event.kind.level)) events.write(event);
        return std::move(result_->plan);
    }

private:
    struct Outcome {
        std::optional<Plan> plan;
        EventList events;
    };

    std::shared_ptr<Outcome> result_ = std::make_shared<Outcome>();
    std::stop_source stop_;
    bool is_done_ = false;
};

PlanInput first_plan_input(const Services& services, std::shared_ptr<const Fabric> fabric) {
    State& state = services.state;
    return {.fabric = std::move(fabric),
            .settings = services.policy.settings(),
            .router = services.policy.router(),
            .drained = state.steering()->drained,
            .held = services.context.quarantine.avoided(),
            .remembered_lids = state.lids().lids(),
            .known_hosts = state.hosts(),
            .record = state.routing(),
            .copied_lfts = state.lfts(),
            .jobs = state.jobs()};
}

PlanInput Planner::gather(std::shared_ptr<const Fabric> fabric, Delta delta) const {
    PlanInput input = first_plan_input(services_, std::move(fabric));
    if (!input.fabric) input.adaptive = adaptive_input(services_.context.fabric, *input.settings, input.held.nodes);
    input.previous = plan_;
    input.delta = std::move(delta);
    input.frozen_masks = services_.clients.multicast().frozen_masks();
    input.reroutes = reroutes_;
    // A repair must not wait for the engine.
    input.rebalances = rebalances_ && plan_ && !needs_repair(*plan_, input.delta);
    input.fresh_routing = fresh_routing_;
    input.is_first_assignment = !services_.state.lids().has_assigned();
    input.vls_in_force = vls_in_force_;
    input.sightings = sightings_;
    return input;
}

TaskFor<Planner::Result> Planner::follow_lost_cables(const Delta& delta) {
    const PlanInput input = gather(nullptr, delta);
    if (!can_repair_alone(services_.context.fabric, input)) co_return Result::needs_more;
    const Way way = [](const PlanInput& given, EventSink&) { return plan_repair(given); };
    const Result result = co_await run(input, way);
    co_return result;
}

TaskFor<Planner::Result> Planner::follow_hosts(const Delta& delta) {
    const PlanInput input = gather(nullptr, delta);
    std::optional<HostChanges> found = find_host_changes(services_.context.fabric, input);
    if (!found) co_return Result::needs_more;
    const auto changes = std::make_shared<HostChanges>(std::move(*found));
    const Way way = [changes](const PlanInput& given, EventSink& events) {
        return plan_for_hosts(given, std::move(*changes), events);
    };
    const Result result = co_await run(input, way);
    co_return result;
}

TaskFor<Planner::Result> Planner::follow_virtual_ports(const Delta& delta) {
    if (!delta.only_virtual_ports()) co_return Result::needs_more;
    const PlanInput input = gather(nullptr, delta);
    if (!can_follow_virtual_ports(input)) co_return Result::needs_more;
    const auto found = std::make_shared<const VirtualInput>(virtual_input(services_.context.fabric, input));
    const Way way = [found](const PlanInput& given, EventSink&) { return plan_for_virtual_ports(given, *found); };
    const Result result = co_await run(input, way);
    co_return result;
}

TaskFor<Planner::Result> Planner::follow_jobs() {
    const Way way = [](const PlanInput& given, EventSink&) { return plan_for_jobs(given); };
    return run(gather(nullptr, {.is_plan_stale = true}), way);
}

bool Planner::owes_job_routes() const {
    return routed_plan() && are_job_routes_due(*plan_, services_.state.jobs().get());
}

TaskFor<Planner::Result> Planner::update(std::shared_ptr<const Fabric> fabric, const Delta& delta) {
    return run(gather(std::move(fabric), delta), make_plan);
}

TaskFor<Planner::Result> Planner::run(PlanInput input, Way way) {
    const bool can_wait = routed_plan() && !needs_repair(*plan_, input.delta) && !input.delta.only_lost_cables();
    Job job(services_.context.scheduler, can_wait ? WorkQueue::routing : WorkQueue::urgent, std::move(input),
            std::move(way), wakeup_);
    bool gives_way = false;
    if (can_wait) gives_way = co_await await_unless_repair_is_due(job);
    has_given_way_ = gives_way;
    if (gives_way) {
        services_.context.events.emit(event::kRouting,
                                      "putting the new routing off, as a cable or switch may have failed");
        co_return Result::gave_way;
    }
    while (!job.is_done()) co_await wakeup_.sleep();
    std::optional<Plan> plan = job.take_plan(services_.context.events);
    if (!plan) co_return Result::needs_more;
    replaced_ = std::exchange(plan_, std::make_shared<const Plan>(std::move(*plan)));
    reroutes_ = false;
    rebalances_ = false;
    fresh_routing_ = nullptr;
    if (!vls_in_force_) vls_in_force_ = plan_->settings->max_op_vls;
    if (!plan_->moves_only_routes) services_.state.lids().remember_assignment(plan_->lids);
    note_virtual_ports();
    note_job_routes();
    co_return Result::planned;
}

void Planner::note_virtual_ports() {
    const VirtualPlan* before = replaced_ ? replaced_->virtual_ports.get() : nullptr;
    const VirtualPlan* now = plan_->virtual_ports.get();
    if (!now || now == before) return;
    services_.state.lids().forget(now->forgotten);
    services_.state.lids().remember(now->given);
    for (const Problem& problem : now->problems)
        if (!before || std::ranges::count(before->problems, problem) == 0)
            services_.context.events.emit(event::kVirtualPort.at(Level::warning), "{}", problem.text);
}

/// Storing starts before the Sets, so that a successor is unlikely to take a job's new entries for the engine's.
void Planner::note_job_routes() {
    const JobRoutes* before = replaced_ ? replaced_->job_routes.get() : nullptr;
    if (plan_->job_routes.get() == before) return;
    report_job_routes(services_.context.events, before, plan_->job_routes.get());
    const std::shared_ptr<const RoutingRecord>& stored = services_.state.routing();
    // A repair adds no entry, and must not wait for the record.
    if (!stored || !plan_->job_routes || plan_->job_routes->is_due) return;
    RoutingRecord record = *stored;
    record.job_routes = job_routes_in_transit(stored->job_routes.get(), job_records_of(*plan_));
    services_.state.remember_routing(std::move(record));
}

/// Returns whether one is.
TaskFor<bool> Planner::await_unless_repair_is_due(const Job& job) {
    Timer patience(services_.context.scheduler);
    patience.start(kShortPlan, [this] { wakeup_.wake(); });
    unchecked_ = services_.queue.scope();
    while (!job.is_done()) {
        if (patience.running() || unchecked_.empty()) {
            co_await wakeup_.sleep();
            continue;
        }
        const Scope scope = std::exchange(unchecked_, {});
        const CableVerdict verdict = co_await check_cables(services_.context, scope, plan_->tables->network);
        if (verdict == CableVerdict::lost || (verdict == CableVerdict::doubtful && !has_given_way_)) co_return true;
    }
    co_return false;
}

void Planner::note_request(const Scope& scope) {
    unchecked_.add(scope);
    wakeup_.wake();
}

void Planner::note_programmed(bool is_complete) {
    const RoutingBasis& basis = plan_->basis;
    vls_in_force_ = plan_->settings->max_op_vls;
    sightings_ = {};
    replaced_ = nullptr;
    RoutingRecord record = record_of(basis);
    const std::shared_ptr<const RoutingRecord>& stored = services_.state.routing();
    // A switch that has failed or is frozen may still hold the entries of a job that has ended.
    record.job_routes = job_routes_in_transit(stored ? stored->job_routes.get() : nullptr, job_records_of(*plan_),
                                              is_complete ? &plan_->held.nodes : nullptr);
    services_.state.remember_routing(std::move(record));
    if (programmed_.lock() != basis.tables) advice_.follow(*plan_, !has_programmed_ && basis.tables->adopted);
    // A takeover moves no route, so a cable that came back before it gets its routes only now.
    if (!has_programmed_ && routing::owes_routes(*basis.tables)) services_.queue.request({Reason::replan});
    programmed_ = basis.tables;
    has_programmed_ = true;
}

std::string Planner::hung_engine() const {
    if (!plan_) return {};
    const auto hung = std::ranges::find_if(plan_->basis.passed_over, &routing::PassedOver::hangs);
    return hung == plan_->basis.passed_over.end() ? "" : hung->engine;
}

std::vector<Problem> Planner::problems() const {
    if (!plan_) return {};
    std::vector<Problem> all = plan_->problems;
    if (plan_->virtual_ports) std::ranges::copy(plan_->virtual_ports->problems, std::back_inserter(all));
    std::ranges::copy(advice_.problems(), std::back_inserter(all));
    const auto& tables = plan_->basis.tables;
    if (tables && !tables->verdict.credit_loop.empty())
        all.emplace_back(FindingCode("credit_loop"),
                         "the routing can deadlock, and runs under allow_credit_loops: " + tables->verdict.credit_loop);
    if (hung_engine().empty()) return all;
    all.emplace_back(
        FindingCode("engine_hung"),
        fmt::format("routing engine {} did not return in time, and was passed over; raise routing_timeout and reload, "
                    "or mend the engine and restart weftd",
                    hung_engine()));
    const auto is_standby = [](const PeerManager& peer) { return peer.answers && peer.state == SmState::standby; };
    if (!plan_->is_routed && std::ranges::any_of(services_.election.peers(), is_standby))
        all.emplace_back(
            FindingCode("manager_untrusted"),
            "a standby has not been handed the subnet; give it the same sm_key, and name it in allowed_sm_guids");
    return all;
}

}  // namespace weft
