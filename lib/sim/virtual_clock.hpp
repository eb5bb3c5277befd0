#pragma once

#include <map>

#include "base/timer_queue.hpp"

namespace weft::sim {

/// Time that passes only when asked to, and then as fast as the actions run. For one thread.
class VirtualClock final : public Scheduler {
public:
    Time now() const override { return now_; }
    TimerId after(Duration delay, Action action) override;
    void cancel(TimerId timer) override { queue_.cancel(timer); }
    void post(Action action) override { after({}, std::move(action)); }
    /// Runs `work` at once, and `done` when the work has had its turn and its duration.
    void offload(WorkQueue queue, Action work, Action done) override;

    /// How long each piece of work in this queue takes from now on. At first it takes no time.
    void set_work_time(WorkQueue queue, Duration length) { workers_[queue].work_time = length; }
    void run_for(Duration length);
    /// Stops as soon as `condition` holds, which is tested after every action. False if `limit` passed first.
    /// Throws an Error if actions keep starting each other while no time passes.
    bool run_until(const std::function<bool()>& condition, Duration limit);

private:
    struct Worker {
        Duration work_time{};
        Time busy_until{};
    };

    TimerQueue queue_;
    Time now_{};
    std::map<WorkQueue, Worker> workers_;
};

}  // namespace weft::sim
