#include "sim/virtual_clock.hpp"

#include <algorithm>

#include "base/error.hpp"

namespace weft::sim {

TimerId VirtualClock::after(Duration delay, Action action) {
    return queue_.add(now_ + std::max(delay, Duration{}), std::move(action));
}

void VirtualClock::offload(WorkQueue queue, Action work, Action done) {
    work();
    Worker& worker = workers_[queue];
    worker.busy_until = std::max(worker.busy_until, now_) + worker.work_time;
    after(worker.busy_until - now_, std::move(done));
}

void VirtualClock::run_for(Duration length) {
    run_until([] { return false; }, length);
}

bool VirtualClock::run_until(const std::function<bool()>& condition, Duration limit) {
    const Time end = now_ + limit;
    constexpr unsigned kMostAtOneInstant = 1'000'000;
    for (unsigned at_this_instant = 0; !condition(); ++at_this_instant) {
        if (queue_.empty() || queue_.next() > end) {
            now_ = std::max(now_, end);
            return condition();
        }
        if (queue_.next() != now_) at_this_instant = 0;
        now_ = queue_.next();
        if (at_this_instant == kMostAtOneInstant) fail("something spins at {:.4f} s", in_seconds(now_));
        queue_.run_next();
    }
    return true;
}

}  // namespace weft::sim
