#pragma once

#include "base/timer_queue.hpp"

namespace weft {

/// The scheduler of one process that can be stopped while the lab goes on. Freeze its transport as well.
class PausableClock final : public Scheduler {
public:
    explicit PausableClock(Scheduler& world) : world_(world), alarm_(world) {}

    Time now() const override { return world_.now() - hidden_; }
    TimerId after(Duration delay, Action action) override {
        const TimerId timer = queue_.add(now() + delay, std::move(action));
        set_alarm();
        return timer;
    }
    void cancel(TimerId timer) override { queue_.cancel(timer); }
    void post(Action action) override { after({}, std::move(action)); }
    void offload(WorkQueue queue, Action work, Action done) override {
        world_.offload(queue, std::move(work), [this, done = std::move(done)] { post(done); });
    }

    void pause() {
        paused_at_ = world_.now();
        alarm_.stop();
    }
    /// Some hypervisors stop a guest's clock with it.
    void resume(bool hides_pause = false) {
        if (hides_pause) hidden_ += world_.now() - paused_at_.value_or(world_.now());
        paused_at_.reset();
        set_alarm();
    }

private:
    void set_alarm() {
        if (paused_at_ || queue_.empty()) return;
        alarm_.start(queue_.next() - now(), [this] {
            if (!queue_.empty() && queue_.next() <= now()) queue_.run_next();
            set_alarm();
        });
    }

    Scheduler& world_;
    TimerQueue queue_;
    Timer alarm_;
    std::optional<Time> paused_at_;
    Duration hidden_{};
};

}  // namespace weft
