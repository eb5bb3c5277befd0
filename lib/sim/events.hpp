#pragma once

#include "base/timer_queue.hpp"

namespace weft::sim {

/// The network's own agenda, behind one timer. Each event happens at its appointed time even when a real-time loop
/// is late, so a busy machine causes no simulated timeout and one wake-up serves many MADs.
class Events {
public:
    explicit Events(Scheduler& scheduler) : scheduler_(scheduler), timer_(scheduler) {}

    Scheduler& scheduler() const { return scheduler_; }
    Time now() const { return current_ ? *current_ : scheduler_.now(); }
    TimerId after(Duration delay, Action action);
    void cancel(TimerId event) { queue_.cancel(event); }
    /// Call before handing control to a program: what it sends happens in the scheduler's present.
    void catch_up() { current_.reset(); }

private:
    void run_due();
    void set_alarm();

    Scheduler& scheduler_;
    TimerQueue queue_;
    Timer timer_;
    Time alarm_{};
    std::optional<Time> current_;
    bool running_ = false;
};

}  // namespace weft::sim
