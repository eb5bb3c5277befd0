#pragma once

#include <deque>

#include "manager/role.hpp"

namespace weft {

/// Takes the operators' orders in turn. Each is checked against a model that has just been polled and that shows the
/// orders before it, and is answered when the devices hold it and it is on disk here and on the standbys, or with what
/// failed.
///
/// It works beside the sweeps, and only asks for them, so no repair waits for an order. Changes to partitions do not
/// depend on what the devices hold, so those that follow each other share their sweeps.
class OrderQueue {
public:
    struct Hooks {
        /// With a snapshot of the live model.
        std::function<Status()> live_status;
        std::function<bool()> is_plan_due;
    };

    OrderQueue(const Services& services, Hooks hooks)
        : services_(services),
          hooks_(std::move(hooks)),
          wakeup_(services.context.scheduler),
          deadline_(services.context.scheduler) {}

    void submit(OrderRequest request);
    /// Answers all orders at once, at the end of a run.
    void abandon();
    void note_sweep_start() { ++sweeps_started_; }
    void note_sweep_end();
    /// The manager's state has changed, the store has written, or a standby has answered.
    void note_change() { wakeup_.wake(); }
    bool idle() const { return !task_.running(); }

private:
    struct Entry {
        OrderRequest request;
        Time submitted;
        Order order;
        OrderOutcome outcome;
    };
    using Entries = std::vector<std::shared_ptr<Entry>>;

    Task run();
    /// Until a sweep that starts from now on has ended. False if we are not master, or the deadline has passed.
    TaskFor<bool> await_sweep();
    void refuse_overdue_orders();
    Task admit(Status status);
    Task check(std::shared_ptr<Entry> entry, Status status);
    Task carry_out(Entry& entry);
    Task switch_port(Entry& entry);
    Task await_devices(Entries entries);
    Task find_failures(Entries entries, Status status);
    Task conclude_drain(Entry& entry);
    Task undo_drain(Entry& entry);
    TaskFor<std::string> await_store();
    TaskFor<std::vector<std::string>> await_standbys(std::uint32_t serial);
    void start_deadline(Duration length);

    const Services& services_;
    Hooks hooks_;
    std::deque<std::shared_ptr<Entry>> waiting_;
    /// Carried out, and not yet answered.
    Entries running_;
    std::uint64_t sweeps_started_ = 0;
    std::uint64_t sweeps_ended_ = 0;
    Wakeup wakeup_;
    Timer deadline_;
    Task task_;
};

}  // namespace weft
