#include "manager/job_queue.hpp"

#include "base/digest.hpp"
#include "plan/job_routes.hpp"

namespace weft {
namespace {

/// A manager that has just started needs this long at most to see the subnet, and a job must not be lost meanwhile.
constexpr auto kLongestFirstLook = 30s;

/// Whether the plan was made for the job that runs under this ID now, or without it if none does.
bool is_planned_for(const Status& status, std::string_view id) {
    policy::JobPtr wanted = status.jobs->running(id);
    if (wanted && wanted->route == policy::JobRoute::none) wanted = nullptr;
    if (!status.job_routes) return !wanted;
    const auto& outcomes = status.job_routes->outcomes;
    const auto planned = std::ranges::find_if(outcomes, [&](const auto& outcome) { return outcome.job->id == id; });
    if (planned == outcomes.end()) return !wanted;
    return wanted && planned->job->started == wanted->started;
}

}  // namespace

void JobQueue::submit(OrderRequest request) {
    waiting_.push_back(std::make_shared<OrderEntry>(OrderEntry{std::move(request), services_.context.scheduler.now()}));
    if (task_.running()) return;
    task_ = run();
    task_.start();
}

void JobQueue::abandon() {
    task_ = {};
    wait_.stop_deadline();
    for (const Taken& taken : taken_)
        if (taken.task.running()) taken.entry->abandon(true);
    for (const auto& entry : waiting_) entry->abandon(false);
    taken_.clear();
    waiting_.clear();
}

void JobQueue::note_change() {
    wait_.wake();
    for (Taken& taken : taken_) taken.wait.wake();
}

bool JobQueue::idle() const {
    return !task_.running() && std::ranges::none_of(taken_, [](const Taken& taken) { return taken.task.running(); });
}

Task JobQueue::run() {
    Scheduler& scheduler = services_.context.scheduler;
    while (!waiting_.empty()) {
        const std::shared_ptr<OrderEntry> entry = waiting_.front();
        wait_.start_deadline(std::max<Duration>(entry->submitted + kLongestFirstLook - scheduler.now(), 0s));
        co_await wait_.for_snapshot();
        wait_.stop_deadline();
        const Action check = [entry, status = status_()] { entry->check(status); };
        Offload work(scheduler, WorkQueue::queries, check);
        co_await work;
        waiting_.pop_front();
        if (scheduler.now() - entry->submitted >= OrderWait::kLongestQueueing)
            entry->refuse_as_overdue();
        else
            take(entry);
    }
}

void JobQueue::take(const std::shared_ptr<OrderEntry>& entry) {
    const bool moves_routes = entry->outcome.refusal.empty() && change_jobs(*entry);
    if (!entry->outcome.refusal.empty()) return entry->request.answer(entry->outcome);
    on_change_();
    std::erase_if(taken_, [](const Taken& taken) { return !taken.task.running(); });
    Taken& taken = taken_.emplace_back(entry, services_, sweeps_);
    taken.task = confirm(taken, moves_routes);
    taken.task.start();
}

bool JobQueue::change_jobs(OrderEntry& entry) {
    const SweepContext& context = services_.context;
    policy::Jobs jobs = *services_.state.jobs();
    policy::Job job = *entry.order.job;
    const policy::JobPtr running = jobs.running(job.id);
    const bool had_routes = running && running->route != policy::JobRoute::none;
    if (entry.order.kind == Order::Kind::end_job) {
        jobs.end(job.id, context.scheduler.date());
        services_.state.remember_jobs(std::move(jobs));
        return had_routes;
    }
    if (running && running->hosts == job.hosts && running->route == job.route) return had_routes;
    if (!jobs.has_room_for(job)) {
        entry.outcome.refusal =
            fmt::format("there is no room for job {} beside those that are running; end some", quote(job.id));
        return false;
    }
    const bool wants_routes = job.route != policy::JobRoute::none;
    job.started = context.scheduler.date();
    // A number must never be used twice, although a job may reach another manager and not our disk.
    if (writer_ == 0 || !jobs.seen.contains(writer_))
        writer_ =
            Digest().add(status_().port.guid).add(jobs.digest()).add(job.started.time_since_epoch().count()).value();
    jobs.start(std::move(job), writer_);
    services_.state.remember_jobs(std::move(jobs));
    return had_routes || wants_routes;
}

Task JobQueue::confirm(Taken& taken, bool moves_routes) {
    OrderEntry& entry = *taken.entry;
    const std::uint32_t serial = services_.replication.serial();
    if (moves_routes) co_await await_routes(taken);
    entry.outcome.is_master = services_.election.may_write();
    if (entry.outcome.is_master && !entry.outcome.is_unfinished) {
        const Action find = [checked = taken.entry, status = status_()] { checked->find_failures(status); };
        Offload work(services_.context.scheduler, WorkQueue::queries, find);
        co_await work;
    }
    co_await taken.wait.for_disks(serial, entry.outcome);
    taken.wait.stop_deadline();
    entry.request.answer(entry.outcome);
}

Task JobQueue::await_routes(Taken& taken) {
    taken.wait.start_deadline(OrderWait::kLongestWork);
    for (unsigned sweeps = 0; sweeps < OrderWait::kMostSweeps; ++sweeps) {
        const bool has_swept = co_await taken.wait.for_sweep();
        if (!services_.election.may_write()) co_return;
        if (!has_swept) break;
        const Status status = status_();
        if (status.subnet_up ? is_planned_for(status, taken.entry->order.job->id) : status.settled) co_return;
    }
    taken.entry->note_unfinished();
}

}  // namespace weft
