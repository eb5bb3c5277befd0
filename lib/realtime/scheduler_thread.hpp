#pragma once

#include <boost/asio/executor_work_guard.hpp>

#include <thread>

#include "realtime/asio_scheduler.hpp"

namespace weft {

/// A second loop, on a thread of its own.
class SchedulerThread {
public:
    /// An exception on the thread is thrown again on `main`.
    explicit SchedulerThread(Scheduler& main)
        : thread_([this, &main] {
              try {
                  const auto keep_running = boost::asio::make_work_guard(io_);
                  io_.run();
              } catch (...) {
                  main.post([error = std::current_exception()] { std::rethrow_exception(error); });
              }
          }) {}
    SchedulerThread(const SchedulerThread&) = delete;
    SchedulerThread& operator=(const SchedulerThread&) = delete;
    ~SchedulerThread() { stop(); }

    AsioScheduler& scheduler() { return scheduler_; }
    /// No action runs after this.
    void stop() {
        io_.stop();
        if (thread_.joinable()) thread_.join();
    }

private:
    boost::asio::io_context io_{1};
    AsioScheduler scheduler_{io_};
    std::thread thread_;
};

}  // namespace weft
