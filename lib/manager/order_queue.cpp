#include "manager/order_queue.hpp"

#include "plan/port_plan.hpp"

namespace weft {
namespace {

constexpr auto kLongestMulticast = 5s;

bool is_about_port(const Order& order) {
    return order.kind == Order::Kind::disable_port || order.kind == Order::Kind::enable_port;
}

/// Whether a change to a partition may hide an earlier one, which the devices would then never hold.
bool undoes(const Order& later, const Order& earlier) {
    using Fate = policy::PartitionEdit::Fate;
    if (later.pkey != earlier.pkey) return false;
    if (later.edit.fate == Fate::removed || earlier.edit.fate == Fate::removed) return true;
    return std::ranges::any_of(later.edit.members,
                               [&](const auto& member) { return earlier.edit.members.contains(member.first); });
}

}  // namespace

void OrderQueue::submit(OrderRequest request) {
    waiting_.push_back(std::make_shared<Entry>(Entry{std::move(request), services_.context.scheduler.now()}));
    if (task_.running()) return;
    task_ = run();
    task_.start();
}

void OrderQueue::abandon() {
    task_ = {};
    wait_.stop_deadline();
    for (const auto& entry : running_) entry->abandon(true);
    for (const auto& entry : waiting_) entry->abandon(false);
    running_.clear();
    waiting_.clear();
}

Task OrderQueue::run() {
    while (!waiting_.empty()) {
        wait_.start_deadline(waiting_.front()->submitted + OrderWait::kLongestQueueing -
                             services_.context.scheduler.now());
        if (services_.election.may_write()) services_.queue.request(Depth::poll);
        const bool has_swept = co_await wait_.for_sweep();
        refuse_overdue_orders();
        if (!has_swept && services_.election.may_write()) continue;
        co_await admit(hooks_.live_status());
        if (running_.empty()) continue;
        const std::uint32_t serial = services_.replication.serial();
        wait_.start_deadline(OrderWait::kLongestWork);
        Entry& first = *running_.front();
        if (first.outcome.refusal.empty()) co_await await_devices(running_);
        if (first.order.kind == Order::Kind::drain) co_await conclude_drain(first);
        OrderOutcome kept;
        if (!is_about_port(first.order)) co_await wait_.for_disks(serial, kept);
        for (const auto& entry : running_) {
            entry->outcome.unstored = kept.unstored;
            entry->outcome.not_copied_to = kept.not_copied_to;
            entry->request.answer(entry->outcome);
        }
        running_.clear();
    }
    wait_.stop_deadline();
}

void OrderQueue::refuse_overdue_orders() {
    while (!waiting_.empty() &&
           services_.context.scheduler.now() - waiting_.front()->submitted >= OrderWait::kLongestQueueing) {
        const std::shared_ptr<Entry> entry = waiting_.front();
        waiting_.pop_front();
        entry->refuse_as_overdue();
    }
}

/// Carries out the first order that passes its check and, if that changes a partition, those that follow and do so too.
Task OrderQueue::admit(Status status) {
    while (!waiting_.empty()) {
        const std::shared_ptr<Entry> entry = waiting_.front();
        status.settings = services_.policy.public_settings();
        status.steering = services_.state.steering();
        co_await check(entry, status);
        // A reload has come in between.
        if (status.settings != services_.policy.public_settings()) continue;
        const bool is_refused = !entry->outcome.refusal.empty();
        const bool edits_partition = entry->order.kind == Order::Kind::edit_partition;
        const auto must_wait_for = [&](const auto& earlier) {
            return !edits_partition || undoes(entry->order, earlier->order);
        };
        if (!is_refused && std::ranges::any_of(running_, must_wait_for)) break;
        waiting_.pop_front();
        if (is_refused) {
            entry->request.answer(entry->outcome);
            continue;
        }
        running_.push_back(entry);
        co_await carry_out(*entry);
        if (!edits_partition) break;
    }
}

Task OrderQueue::check(std::shared_ptr<Entry> entry, Status status) {
    entry->outcome = {};
    Offload work(services_.context.scheduler, WorkQueue::queries, [entry, status] { entry->check(status); });
    co_await work;
}

Task OrderQueue::carry_out(Entry& entry) {
    if (is_about_port(entry.order)) {
        co_await switch_port(entry);
        co_return;
    }
    if (entry.order.kind == Order::Kind::forget) co_return hooks_.forget_hardware(entry.order.places);
    services_.policy.steer(entry.order, services_.election.state() == SmState::master);
    services_.queue.request({Reason::replan});
}

/// Polling also restarts a link that is up.
Task OrderQueue::switch_port(Entry& entry) {
    const SweepContext& context = services_.context;
    const Order& order = entry.order;
    const Place place = order.places.front();
    const PortRef port = context.fabric.port_at(place);
    if (!services_.election.may_write() || !port) {
        entry.outcome.refusal = fmt::format("{} is out of this manager's reach", order.subject);
        co_return;
    }
    const Place far = order.places.size() > 1 ? order.places[1] : Place{};
    const bool disables = order.kind == Order::Kind::disable_port;
    context.events.emit(event::kOrder.on(place, far), "{} {}", disables ? "disabling" : "starting", order.subject);
    Attribute info = port_info_for_set(context.fabric[port].info, PortState::unchanged);
    info.set(IB_PORT_PHYS_STATE_F, disables ? physical::kDisabled : physical::kPolling);
    Batch batch(context.smps);
    batch.set(target_of(context.fabric, port), SmpAttribute::port_info, context.fabric.port_info_modifier(port), info,
              [&](const Reply& reply) {
                  // The answer is lost if it had to cross that link, so then the next look decides.
                  if (reply.ok() || !reply.answered) return;
                  entry.outcome.refusal = fmt::format("{} refuses: {}", order.subject, reply.problem());
                  context.events.emit(event::kOrderFailed.on(place, far), "{}", entry.outcome.refusal);
              });
    co_await batch.done();
    services_.queue.request(place.first, Depth::ports);
}

Task OrderQueue::await_devices(Entries entries) {
    for (unsigned sweeps = 1;; ++sweeps) {
        const bool has_swept = co_await wait_.for_sweep();
        const bool is_master = services_.election.may_write();
        for (const auto& entry : entries) entry->outcome = {.is_master = is_master};
        if (!is_master) co_return;
        if (!has_swept) break;
        const Status status = hooks_.live_status();
        const bool is_plan_due = hooks_.is_plan_due();
        co_await find_failures(entries, status);
        const bool is_held =
            std::ranges::all_of(entries, [](const auto& entry) { return entry->outcome.failures.empty(); });
        if (status.settled || (!is_plan_due && (is_held || sweeps >= OrderWait::kMostSweeps))) co_return;
    }
    for (const auto& entry : entries) entry->note_unfinished();
}

Task OrderQueue::find_failures(Entries entries, Status status) {
    Offload work(services_.context.scheduler, WorkQueue::queries, [entries, status] {
        for (const auto& entry : entries) entry->find_failures(status);
    });
    co_await work;
}

/// A drained cable may be pulled only when multicast has left it too.
Task OrderQueue::conclude_drain(Entry& entry) {
    OrderOutcome& outcome = entry.outcome;
    if (!outcome.is_master || outcome.is_unfinished) co_return;
    if (!outcome.failures.empty()) {
        if (!entry.order.is_kept) co_await undo_drain(entry);
        co_return;
    }
    wait_.start_deadline(kLongestMulticast);
    // A pass that fails is over without telling anybody, so this polls.
    while (!services_.clients.tables_are_written() && wait_.has_time()) {
        Pause pause(services_.context.scheduler, 10ms);
        co_await pause;
    }
    if (services_.clients.tables_are_written()) co_return;
    outcome.is_unfinished = true;
    outcome.failures = {"the MFTs are still being written; repeat the drain before you pull it"};
}

Task OrderQueue::undo_drain(Entry& entry) {
    entry.outcome.refusal = fmt::format(
        "{} is not drained, as its routes cannot be moved; see weftctl doctor and weftctl events", entry.order.subject);
    Order undrain = entry.order;
    undrain.kind = Order::Kind::undrain;
    services_.policy.steer(undrain, true);
    services_.queue.request({Reason::replan});
    co_await wait_.for_sweep();
}

}  // namespace weft
