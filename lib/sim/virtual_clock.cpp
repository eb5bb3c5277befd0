#include "sim/virtual_clock.hpp"

#include <algorithm>

namespace weft::sim {

TimerId VirtualClock::after(Duration delay, Action action) {
    return queue_.add(now_ + std::max(delay, Duration{}), std::move(action));
}

void VirtualClock::offload(Action work, Action done) {
    work();
    after(offload_delay_, std::move(done));
}

void VirtualClock::run_for(Duration length) {
    run_until([] { return false; }, length);
}

bool VirtualClock::run_until(const std::function<bool()>& condition, Duration limit) {
    const Time end = now_ + limit;
    while (!condition()) {
        if (queue_.empty() || queue_.next() > end) {
            now_ = std::max(now_, end);
            return condition();
        }
        now_ = queue_.next();
        queue_.run_next();
    }
    return true;
}

}  // namespace weft::sim
