// Real time for the core: Asio's loop, one timer for all actions, and a thread for each queue of work off the loop.
#pragma once

#include <boost/asio/io_context.hpp>
#include <boost/asio/steady_timer.hpp>
#include <boost/asio/thread_pool.hpp>

#include <map>

#include "base/timer_queue.hpp"

namespace weft {

class AsioScheduler final : public Scheduler {
public:
    explicit AsioScheduler(boost::asio::io_context& io) : io_(io), alarm_(io) {}

    Time now() const override { return std::chrono::steady_clock::now() - start_; }
    WallTime date() const override { return wall_now(); }
    TimerId after(Duration delay, Action action) override;
    void cancel(TimerId timer) override { queue_.cancel(timer); }
    void post(Action action) override;
    void offload(WorkQueue queue, Action work, Action done) override;

    /// Returns whether all offloaded work ended within `patience`.
    bool finish_work(Duration patience);

private:
    void set_alarm();
    void run_due_actions();

    const std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
    boost::asio::io_context& io_;
    boost::asio::steady_timer alarm_;
    /// When we shall next look at the queue. The earliest time there is while we are doing so.
    Time alarm_time_ = Time::max();
    TimerQueue queue_;
    /// Each starts with its first work.
    std::map<WorkQueue, boost::asio::thread_pool> workers_;
};

}  // namespace weft
