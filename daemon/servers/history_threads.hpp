#pragma once

#include <boost/asio/post.hpp>
#include <boost/asio/thread_pool.hpp>
#include <sys/resource.h>
#include <unistd.h>

#include <atomic>
#include <chrono>
#include <thread>

namespace weft {

/// Where a server answers what may read the history. That can take seconds, and must hold up no other answer.
class HistoryThreads {
public:
    static constexpr const char* kBusy = "too many questions about the past are waiting; ask again later";

    /// `most_waiting` is less than the server's connections, so that such questions cannot take them all.
    explicit HistoryThreads(unsigned most_waiting) : most_waiting_(most_waiting) {}

    /// One thread at a time may ask this, and then `post`.
    bool has_room() const { return waiting_ < most_waiting_; }

    template <typename Work>
    void post(Work work) {
        ++waiting_;
        boost::asio::post(pool_, [this, run = std::move(work)]() mutable {
            // On Linux this is for one thread.
            setpriority(PRIO_PROCESS, gettid(), getpriority(PRIO_PROCESS, getpid()) + kNiceSteps);
            if (!is_stopping_) run();
            --waiting_;
        });
    }

    /// Drops the work that has not begun. False if some still runs at `deadline`, which the destructor would wait for.
    bool finish(std::chrono::steady_clock::time_point deadline) {
        is_stopping_ = true;
        while (waiting_ > 0 && std::chrono::steady_clock::now() < deadline)
            std::this_thread::sleep_for(std::chrono::milliseconds(1));
        return waiting_ == 0;
    }
    void join() { pool_.join(); }

private:
    static constexpr int kNiceSteps = 10;

    const unsigned most_waiting_;
    std::atomic<unsigned> waiting_ = 0;
    std::atomic<bool> is_stopping_ = false;
    /// With two, one long question does not stop those who follow the events.
    boost::asio::thread_pool pool_{2};
};

}  // namespace weft
