#pragma once

#include "manager/role.hpp"

namespace weft {

struct SweepCount {
    std::uint64_t started = 0;
    /// The number of the last that has ended.
    std::uint64_t ended = 0;
};

/// What an order waits for before it is answered. One task may use it at a time.
class OrderWait {
public:
    /// On a fabric that never comes to rest, what a device has not taken after so many sweeps has failed.
    static constexpr unsigned kMostSweeps = 20;
    /// Together these stay below the ten minutes for which weftctl waits, so that no order runs after its client has
    /// left.
    static constexpr std::chrono::minutes kLongestQueueing = 2min;
    static constexpr std::chrono::minutes kLongestWork = 5min;

    OrderWait(const Services& services, const SweepCount& sweeps)
        : services_(services),
          sweeps_(sweeps),
          wakeup_(services.context.scheduler),
          deadline_(services.context.scheduler) {}

    /// A sweep has ended, the manager's state has changed, the store has written, or a standby has answered.
    void wake() { wakeup_.wake(); }
    void start_deadline(Duration length);
    void stop_deadline() { deadline_.stop(); }
    bool has_time() const { return deadline_.running(); }

    /// Until a sweep that starts from now on has ended. False if we are not master, or the deadline has passed.
    TaskFor<bool> for_sweep();
    /// Until the subnet has been seen, or the deadline has passed.
    Task for_snapshot();
    /// Until the state is on disk, and the standbys have `serial` on theirs. Notes in `outcome` where that has failed.
    Task for_disks(std::uint32_t serial, OrderOutcome& outcome);

private:
    TaskFor<std::string> for_store();
    TaskFor<std::vector<std::string>> for_standbys(std::uint32_t serial);

    const Services& services_;
    const SweepCount& sweeps_;
    Wakeup wakeup_;
    Timer deadline_;
};

/// An order on its way through a queue.
struct OrderEntry {
    OrderRequest request;
    Time submitted;
    Order order;
    OrderOutcome outcome;

    /// These two call the request's functions, and belong off the loop.
    void check(const Status& status);
    void find_failures(const Status& status);

    void note_unfinished();
    void refuse_as_overdue() const;
    /// At the end of a run.
    void abandon(bool is_taken) const;
};

}  // namespace weft
