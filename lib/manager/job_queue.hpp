#pragma once

#include <deque>
#include <list>

#include "manager/order_wait.hpp"

namespace weft {

/// Takes the starts and ends of jobs in turn. A batch system sends many, so they wait for no other order, and no other
/// order waits for them. One that moves no route costs no sweep.
class JobQueue {
public:
    JobQueue(const Services& services, const SweepCount& sweeps, std::function<Status()> status, Action on_change)
        : services_(services),
          sweeps_(sweeps),
          status_(std::move(status)),
          on_change_(std::move(on_change)),
          wait_(services, sweeps) {}

    void submit(OrderRequest request);
    /// Answers all at once, at the end of a run.
    void abandon();
    /// See `OrderWait::wake`.
    void note_change();
    bool idle() const;

private:
    /// An order that has been taken, until it is answered.
    struct Taken {
        Taken(std::shared_ptr<OrderEntry> taken, const Services& services, const SweepCount& sweeps)
            : entry(std::move(taken)), wait(services, sweeps) {}

        std::shared_ptr<OrderEntry> entry;
        OrderWait wait;
        Task task;
    };

    Task run();
    void take(const std::shared_ptr<OrderEntry>& entry);
    /// Returns whether routes are to move. It may refuse the order.
    bool change_jobs(OrderEntry& entry);
    Task confirm(Taken& taken, bool moves_routes);
    Task await_routes(Taken& taken);

    const Services& services_;
    const SweepCount& sweeps_;
    std::function<Status()> status_;
    Action on_change_;
    /// Stamps the jobs of this run.
    std::uint64_t writer_ = 0;
    std::deque<std::shared_ptr<OrderEntry>> waiting_;
    std::list<Taken> taken_;
    OrderWait wait_;
    Task task_;
};

}  // namespace weft
