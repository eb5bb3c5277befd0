#pragma once

#include <deque>

#include "manager/order_wait.hpp"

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
        std::function<void(const std::vector<Place>&)> forget_hardware;
    };

    OrderQueue(const Services& services, const SweepCount& sweeps, Hooks hooks)
        : services_(services), hooks_(std::move(hooks)), wait_(services, sweeps) {}

    void submit(OrderRequest request);
    /// Answers all orders at once, at the end of a run.
    void abandon();
    /// See `OrderWait::wake`.
    void note_change() { wait_.wake(); }
    bool idle() const { return !task_.running(); }

private:
    using Entry = OrderEntry;
    using Entries = std::vector<std::shared_ptr<Entry>>;

    Task run();
    void refuse_overdue_orders();
    Task admit(Status status);
    Task check(std::shared_ptr<Entry> entry, Status status);
    Task carry_out(Entry& entry);
    Task switch_port(Entry& entry);
    Task await_devices(Entries entries);
    Task find_failures(Entries entries, Status status);
    Task conclude_drain(Entry& entry);
    Task undo_drain(Entry& entry);

    const Services& services_;
    Hooks hooks_;
    std::deque<std::shared_ptr<Entry>> waiting_;
    /// Carried out, and not yet answered.
    Entries running_;
    OrderWait wait_;
    Task task_;
};

}  // namespace weft
