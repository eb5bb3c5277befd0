#pragma once

#include "base/timer_queue.hpp"

namespace weft::sim {

/// Time that passes only when asked to, and then as fast as the actions run. For one thread.
class VirtualClock final : public Scheduler {
public:
    Time now() const override { return now_; }
    TimerId after(Duration delay, Action action) override;
    void cancel(TimerId timer) override { queue_.cancel(timer); }
    void post(Action action) override { after({}, std::move(action)); }
    /// Runs `work` at once, and `done` after the offload delay.
    void offload(Action work, Action done) override;

    void set_offload_delay(Duration delay) { offload_delay_ = delay; }
    void run_for(Duration length);
    /// Stops as soon as `condition` holds, which is tested after every action. False if `limit` passed first.
    /// Throws an Error if actions keep starting each other while no time passes.
    bool run_until(const std::function<bool()>& condition, Duration limit);

private:
    TimerQueue queue_;
    Time now_{};
    Duration offload_delay_{};
};

}  // namespace weft::sim
