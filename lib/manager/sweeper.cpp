#include "manager/sweeper.hpp"

#include "manager/quick_takeover.hpp"

namespace weft {
namespace {
/// The kernel does not tell umad about link changes. These polls stay inside our own adapter.
constexpr auto kLinkPollInterval = 1s;
/// Each try reads the whole fabric.
constexpr auto kPlanePollInterval = 60s;
}  // namespace

Sweeper::Sweeper(const Services& services, Hooks hooks)
    : services_(services),
      hooks_(std::move(hooks)),
      role_(std::in_place_type<Standby>, services, sightings_, last_look_),
      pause_watch_(services.context, services.election, [this] { give_up_role(); }),
      wake_(services.context.scheduler),
      periodic_(services.context.scheduler),
      next_sweep_(services.context.scheduler) {
    const SetGate gate = [this] { return pause_watch_.permit(); };
    services_.context.smps.set_gate(gate);
    services_.gmps.set_gate(gate);
}

void Sweeper::resume() {
    is_suspended_ = false;
    services_.queue.request({Reason::restart});
}

void Sweeper::suspend() {
    is_suspended_ = true;
    wake_.stop();
    task_ = {};
    last_look_ = nullptr;
    services_.observer.note_port_gone();
    if (!hooks_.replace_port()) services_.election.resign();
    forget_subnet();
    hooks_.changed();
}

void Sweeper::give_up_role() {
    task_ = {};
    last_look_ = nullptr;
    services_.election.resign();
    forget_subnet();
    services_.queue.request({Reason::restart});
    hooks_.changed();
}

void Sweeper::set_interval(Duration interval) {
    if (interval == interval_) return;
    interval_ = interval;
    periodic_.stop();
    if (interval_ > 0s) periodic_.start(interval_, [this] { tick(); });
}

void Sweeper::tick() {
    periodic_.start(interval_, [this] { tick(); });
    std::visit([](auto& role) { role.tick(); }, role_);
    if (services_.election.state() != SmState::master) return;
    const Depth depth = services_.context.settings->force_heavy_sweep ? Depth::everything : Depth::poll;
    services_.queue.request(depth, {Reason::election, Reason::read_back});
}

void Sweeper::note_request(const Scope& scope) {
    if (master() && is_sweeping()) master()->planner().note_request(scope);
    wake();
}

/// A sweep that is running looks for more work when it ends.
void Sweeper::wake() {
    if (is_suspended_ || wake_.running() || (is_sweeping() && !services_.queue.has(Reason::restart))) return;
    wake_.start(0s, [this] {
        task_ = {};
        if (master()) master()->read_back().pause();
        if (services_.queue.take(Reason::restart)) forget_subnet();
        hooks_.started();
        task_ = sweep();
        task_.start();
    });
}

Task Sweeper::sweep() {
    SweepQueue& queue = services_.queue;
    Observer& observer = services_.observer;
    Election& election = services_.election;
    Sweep sweep{services_.context.scheduler.now(), queue.take(Reason::heavy)};
    const bool reroutes = queue.take(Reason::reroute);
    const bool rebalances = queue.take(Reason::rebalance);
    const bool reads_back = queue.take(Reason::read_back);
    queue.take(Reason::remainder);
    queue.take(Reason::order);
    const bool has_begun_term = co_await serve_from_copy();
    if (queue.has(Reason::restart)) co_return;
    if (Standby* standby = std::get_if<Standby>(&role_)) standby->note_look_start();
    const bool could_write = election.may_write();
    // A standby retries no device by itself, and a new master may be behind one that was silent.
    const bool seeks_master = election.state() == SmState::standby && queue.has(Reason::election);
    if (sweep.is_heavy || seeks_master) observer.release_devices();
    if (!could_write) observer.clear_model();
    if (reads_back && master()) master()->read_back().add_share(queue.scope());

    co_await observe(sweep);
    // After a sign of another writer, nothing is written until all has been looked at.
    if (observer.has_link() && queue.scope().all == Depth::everything) co_await observe(sweep);
    if (!observer.has_link()) co_return wait_for_link();
    co_await hooks_.observed(sweep.delta);
    if (queue.has(Reason::restart)) co_return;
    sweep.delta.is_plan_stale = queue.take(Reason::replan) || sweep.is_heavy || rebalances;

    const bool asks_all = queue.take(Reason::election) || sweep.is_heavy;
    if (asks_all || !sweep.delta.empty()) co_await elect(asks_all);
    if (queue.has(Reason::restart)) co_return;
    const bool was_master = master() != nullptr;
    take_role();
    if (master() && !was_master && !has_begun_term) co_await services_.sharing.begin_term();
    if (master() && !could_write) co_await look_as_new_writer(sweep);
    if (!observer.has_link()) co_return wait_for_link();

    if (master()) {
        if (reroutes) master()->planner().demand_fresh_routing();
        if (rebalances) master()->planner().demand_rebalancing();
        co_await master()->act(sweep);
    } else {
        co_await std::get<Standby>(role_).act();
    }
    co_await conclude(sweep);
}

/// If our master has gone, or has handed over. Returns whether our term has begun.
TaskFor<bool> Sweeper::serve_from_copy() {
    const SmState state = services_.election.state();
    if (!last_look_ || state == SmState::standby || state == SmState::not_active) co_return false;
    const bool has_begun_term = co_await take_over_from_copy(services_, last_look_);
    services_.observer.clear_model();
    if (services_.election.state() != SmState::master) co_return false;
    last_look_ = nullptr;
    hooks_.changed();
    co_return has_begun_term;
}

Task Sweeper::observe(Sweep& sweep) {
    const Observation seen = co_await services_.observer.observe();
    sweep.delta.merge(seen.delta);
    since_election_.merge(seen.delta);
    std::ranges::copy(seen.failures, std::back_inserter(sweep.failures));
    services_.election.keep_quiet(!seen.obstacle.empty());
}

Task Sweeper::elect(bool asks_all) {
    const Fabric& fabric = services_.context.fabric;
    const Delta news = std::exchange(since_election_, {});
    return services_.election.hold(asks_all, asks_all ? fabric.node_ids() : news.nodes_with_news(fabric));
}

void Sweeper::take_role() {
    if (services_.election.state() == SmState::master) last_look_ = nullptr;
    const bool may_write = services_.election.may_write();
    if (!may_write && master()) role_.emplace<Standby>(services_, sightings_, last_look_);
    if (!may_write || master()) return;
    role_.emplace<Master>(services_, sightings_);
    if (!services_.clients.is_served()) services_.clients.serve(nullptr);
}

Task Sweeper::look_as_new_writer(Sweep& sweep) {
    const Fabric& fabric = services_.context.fabric;
    if (services_.partitions.note_second_master())
        services_.observer.drift().report({"the SM LID of " + fabric.name(fabric.local)});
    hooks_.changed();
    // Only now may we clear the switches' change flags, and a cable may have moved since we looked.
    services_.queue.scope().add(Depth::poll);
    co_await observe(sweep);
}

Task Sweeper::conclude(Sweep& sweep) {
    ++figures_.sweeps;
    figures_.last_sweep = services_.context.scheduler.now() - sweep.started;
    if (!sweep.delta.cables.empty() && !sweep.is_heavy && !sweep.delta.is_first_look) {
        ++figures_.repairs;
        figures_.last_repair = figures_.last_sweep;
        figures_.repair_time += figures_.last_sweep;
    }
    if (master()) co_await master()->conclude(sweep);
    hooks_.ended();
    hooks_.changed();
    const bool is_another_due = !services_.queue.empty() || (master() && master()->needs_sweep());
    if (is_another_due && !wake_.running()) next_sweep_.start(0s, [this] { wake(); });
}

void Sweeper::wait_for_link() {
    last_look_ = nullptr;
    if (!hooks_.replace_port()) services_.election.resign();
    forget_subnet();
    hooks_.changed();
    next_sweep_.start(services_.observer.has_found_planes() ? kPlanePollInterval : kLinkPollInterval,
                      [this] { wake(); });
}

void Sweeper::forget_subnet() {
    if (master()) role_.emplace<Standby>(services_, sightings_, last_look_);
    services_.observer.forget();
    services_.publisher.withdraw();
    services_.queue.note(Reason::heavy);
}

bool Sweeper::idle() const {
    const bool is_waiting_for_link = !services_.observer.has_link() && services_.queue.scope().empty();
    const bool has_nothing_queued = services_.queue.empty() || is_waiting_for_link;
    const bool is_role_idle = pause_watch_.idle() && (!master() || master()->idle());
    return !is_sweeping() && !wake_.running() && has_nothing_queued && is_role_idle;
}

void Sweeper::describe(Status& status) const {
    status.sweeps = figures_.sweeps;
    status.last_sweep = figures_.last_sweep;
    status.repairs = figures_.repairs;
    status.last_repair = figures_.last_repair;
    status.repair_time = figures_.repair_time;
    status.settled = services_.queue.empty() && figures_.sweeps > 0;
    status.is_at_rest = status.settled && !is_sweeping() && !wake_.running() && services_.clients.tables_are_written();
    if (master()) master()->describe(status);
}

}  // namespace weft
