#include "realtime/asio_scheduler.hpp"

#include <boost/asio/post.hpp>
#include <sys/resource.h>
#include <unistd.h>

#include <future>

#include "base/heap.hpp"

namespace weft {
namespace {

/// How long a run of actions may keep signals, sockets and arriving MADs waiting.
constexpr Duration kLongestRun = 1ms;
/// Sleeping takes longer than this, and the simulator's devices answer within it.
constexpr Duration kTooShortToSleep = 20us;

/// How far a queue's thread stands back, as a nice value. An engine cannot be stopped, so a routing that has given way
/// runs on beside the repair.
int niceness_of(WorkQueue queue) {
    constexpr int kLowestPriority = 19;
    constexpr int kThirdOfAShare = 5;
    return queue == WorkQueue::advice ? kLowestPriority : queue == WorkQueue::routing ? kThirdOfAShare : 0;
}

}  // namespace

TimerId AsioScheduler::after(Duration delay, Action action) {
    const TimerId timer = queue_.add(now() + delay, std::move(action));
    set_alarm();
    return timer;
}

void AsioScheduler::set_alarm() {
    if (queue_.empty() || queue_.next() >= alarm_time_) return;
    alarm_time_ = queue_.next();
    alarm_.expires_at(start_ + alarm_time_);
    alarm_.async_wait([this](const boost::system::error_code& cancelled) {
        if (!cancelled) run_due_actions();
    });
}

void AsioScheduler::run_due_actions() {
    alarm_time_ = Time::min();
    const Time end = now() + kLongestRun;
    for (Time time = now(); time < end && !queue_.empty() && queue_.next() < time + kTooShortToSleep; time = now())
        if (queue_.next() <= time) queue_.run_next();
    alarm_time_ = Time::max();
    set_alarm();
}

void AsioScheduler::post(Action action) { boost::asio::post(io_, std::move(action)); }

void AsioScheduler::offload(WorkQueue queue, Action work, Action done) {
    const auto [worker, is_new] = workers_.try_emplace(queue, 1);
    if (const int steps = niceness_of(queue); is_new && steps > 0)
        boost::asio::post(worker->second, [steps] {
            setpriority(PRIO_PROCESS, gettid(), getpriority(PRIO_PROCESS, gettid()) + steps);
        });
    boost::asio::post(worker->second, [this, work = std::move(work), done = std::move(done)]() mutable {
        try {
            const Time started = now();
            work();
            work = nullptr;
            post(std::move(done));
            release_heap_if_long(now() - started);
        } catch (...) {
            post([error = std::current_exception()] { std::rethrow_exception(error); });
        }
    });
}

bool AsioScheduler::finish_work(Duration patience) {
    const auto deadline = std::chrono::steady_clock::now() + patience;
    for (auto& [queue, worker] : workers_) {
        const auto reached = std::make_shared<std::promise<void>>();
        const std::future<void> finished = reached->get_future();
        boost::asio::post(worker, [reached] { reached->set_value(); });
        if (finished.wait_until(deadline) != std::future_status::ready) return false;
    }
    return true;
}

}  // namespace weft
