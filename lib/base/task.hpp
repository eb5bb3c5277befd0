// Coroutines let a sweep read from top to bottom although every step waits for the wire.
// Destroying a Task abandons it where it stands.
#pragma once

#include <coroutine>
#include <memory>
#include <utility>

#include "base/scheduler.hpp"

namespace weft {

class [[nodiscard]] Task {
public:
    struct promise_type;
    using Handle = std::coroutine_handle<promise_type>;

    struct ResumeCaller : std::suspend_always {
        std::coroutine_handle<> await_suspend(Handle finished) noexcept { return finished.promise().caller; }
    };
    struct promise_type {
        std::coroutine_handle<> caller = std::noop_coroutine();
        Task get_return_object() { return Task{Handle::from_promise(*this)}; }
        std::suspend_always initial_suspend() noexcept { return {}; }
        ResumeCaller final_suspend() noexcept { return {}; }
        void return_void() {}
        void unhandled_exception() { throw; }
    };

    Task() = default;
    Task(Task&& other) noexcept : handle_(std::exchange(other.handle_, {})) {}
    Task& operator=(Task&& other) noexcept {
        std::swap(handle_, other.handle_);
        return *this;
    }
    ~Task() {
        if (handle_) handle_.destroy();
    }

    void start() { handle_.resume(); }
    bool running() const { return handle_ && !handle_.done(); }

    bool await_ready() const { return false; }
    Handle await_suspend(std::coroutine_handle<> caller) {
        handle_.promise().caller = caller;
        return handle_;
    }
    void await_resume() const {}

private:
    explicit Task(Handle handle) : handle_(handle) {}

    Handle handle_;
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
    Offload(Scheduler& scheduler, Action work) : scheduler_(scheduler), work_(std::move(work)) {}
    void await_suspend(std::coroutine_handle<> waiter) {
        waiter_ = std::make_shared<std::coroutine_handle<>>(waiter);
        scheduler_.offload(std::move(work_), [weak = std::weak_ptr(waiter_)] {
            if (const auto alive = weak.lock()) alive->resume();
        });
    }

private:
    Scheduler& scheduler_;
    Action work_;
    std::shared_ptr<std::coroutine_handle<>> waiter_;
};

}  // namespace weft
