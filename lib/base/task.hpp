// Coroutines let a sweep read from top to bottom although every step waits for the wire.
// Destroying a Task abandons it where it stands.
#pragma once

#include <coroutine>
#include <memory>
#include <utility>

#include "base/scheduler.hpp"

namespace weft {

template <typename Result>
struct TaskResult {
    std::optional<Result> value;
    void return_value(Result result) { value = std::move(result); }
    Result take() { return std::move(*value); }
};

template <>
struct TaskResult<void> {
    void return_void() {}
    void take() {}
};

template <typename Result>
class [[nodiscard]] TaskFor {
public:
    struct promise_type;
    using Handle = std::coroutine_handle<promise_type>;

    struct ResumeCaller : std::suspend_always {
        std::coroutine_handle<> await_suspend(Handle finished) noexcept { return finished.promise().caller; }
    };
    struct promise_type : TaskResult<Result> {
        std::coroutine_handle<> caller = std::noop_coroutine();
        TaskFor get_return_object() { return TaskFor{Handle::from_promise(*this)}; }
        std::suspend_always initial_suspend() noexcept { return {}; }
        ResumeCaller final_suspend() noexcept { return {}; }
        void unhandled_exception() { throw; }
    };

    TaskFor() = default;
    TaskFor(TaskFor&& other) noexcept : handle_(std::exchange(other.handle_, {})) {}
    TaskFor& operator=(TaskFor&& other) noexcept {
        std::swap(handle_, other.handle_);
        return *this;
    }
    ~TaskFor() {
        if (handle_) handle_.destroy();
    }

    void start() { handle_.resume(); }
    bool running() const { return handle_ && !handle_.done(); }

    bool await_ready() const { return false; }
    Handle await_suspend(std::coroutine_handle<> caller) {
        handle_.promise().caller = caller;
        return handle_;
    }
    Result await_resume() const { return handle_.promise().take(); }

private:
    explicit TaskFor(Handle handle) : handle_(handle) {}

    Handle handle_;
};

using Task = TaskFor<void>;

/// Lets one task sleep until something has happened that it should look at. The task is resumed from the loop.
class Wakeup {
public:
    explicit Wakeup(Scheduler& scheduler) : timer_(scheduler) {}

    struct Wait : std::suspend_always {
        explicit Wait(Wakeup& owner) : wakeup(owner) {}
        Wait(const Wait&) = delete;
        Wait& operator=(const Wait&) = delete;
        ~Wait() {
            wakeup.waiter_ = {};
            wakeup.timer_.stop();
        }
        void await_suspend(std::coroutine_handle<> waiter) { wakeup.waiter_ = waiter; }

        Wakeup& wakeup;
    };

    /// Until the next `wake`. This object must outlive the task.
    Task sleep() {
        Wait wait(*this);
        co_await wait;
    }
    void wake() {
        if (waiter_ && !timer_.running()) timer_.start(0s, [waiter = waiter_] { waiter.resume(); });
    }

private:
    std::coroutine_handle<> waiter_;
    Timer timer_;
};

/// `co_await Pause{scheduler, 1ms}`
class Pause : public std::suspend_always {
public:
    Pause(Scheduler& scheduler, Duration length) : timer_(scheduler), length_(length) {}
    void await_suspend(std::coroutine_handle<> waiter) {
        timer_.start(length_, [waiter] { waiter.resume(); });
    }

private:
    Timer timer_;
    Duration length_;
};

/// Awaits work that runs off the loop. The work must own what it touches, since its waiter may be abandoned.
class Offload : public std::suspend_always {
public:
    Offload(Scheduler& scheduler, WorkQueue queue, Action work)
        : scheduler_(scheduler), queue_(queue), work_(std::move(work)) {}
    void await_suspend(std::coroutine_handle<> waiter) {
        waiter_ = std::make_shared<std::coroutine_handle<>>(waiter);
        scheduler_.offload(queue_, std::move(work_), [weak = std::weak_ptr(waiter_)] {
            if (const auto alive = weak.lock()) alive->resume();
        });
    }

private:
    Scheduler& scheduler_;
    WorkQueue queue_;
    Action work_;
    std::shared_ptr<std::coroutine_handle<>> waiter_;
};

}  // namespace weft
