// The core's only view of time and threads. The daemon supplies real time, the simulator virtual time.
#pragma once

#include <chrono>
#include <cstdint>
#include <functional>
#include <optional>
#include <utility>

#include "base/wall_time.hpp"

namespace weft {

using namespace std::chrono_literals;
using Duration = std::chrono::nanoseconds;
/// Since the scheduler started.
using Time = std::chrono::nanoseconds;
using Action = std::function<void()>;
using TimerId = std::pair<Time, std::uint64_t>;

inline double in_seconds(Duration duration) { return std::chrono::duration<double>(duration).count(); }
inline double in_milliseconds(Duration duration) { return in_seconds(duration) * 1000; }

/// Work off the loop waits only for earlier work of its own queue.
enum class WorkQueue {
    /// What traffic is waiting for: repairs, the first routing and the write order.
    urgent,
    /// Routings that can wait, and that a repair cancels.
    routing,
    /// Measuring routes, at the lowest priority.
    advice,
    storage,
    /// Answers to clients and operators.
    queries,
};

/// Runs actions one at a time, on one thread: the loop.
class Scheduler {
public:
    virtual ~Scheduler() = default;
    virtual Time now() const = 0;
    /// Virtual time starts on a fixed day, so that a seed replays a run exactly.
    virtual WallTime date() const {
        constexpr std::chrono::sys_days kFirstDay = std::chrono::year{2026} / 1 / 1;
        return kFirstDay + std::chrono::floor<std::chrono::milliseconds>(now());
    }
    virtual TimerId after(Duration delay, Action action) = 0;
    virtual void cancel(TimerId timer) = 0;
    /// The only call that other threads may make.
    virtual void post(Action action) = 0;
    /// Runs `work` off the loop, then `done` on it.
    virtual void offload(WorkQueue queue, Action work, Action done) = 0;
};

/// One pending action, which dies with its owner.
class Timer {
public:
    explicit Timer(Scheduler& scheduler) : scheduler_(scheduler) {}
    Timer(const Timer&) = delete;
    Timer& operator=(const Timer&) = delete;
    ~Timer() { stop(); }

    void start(Duration delay, Action action) {
        stop();
        pending_ = scheduler_.after(delay, [this, action = std::move(action)] {
            pending_.reset();
            action();
        });
    }
    void stop() {
        if (pending_) scheduler_.cancel(*pending_);
        pending_.reset();
    }
    bool running() const { return pending_.has_value(); }

private:
    Scheduler& scheduler_;
    std::optional<TimerId> pending_;
};

}  // namespace weft
