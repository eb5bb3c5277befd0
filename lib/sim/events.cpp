#include "sim/events.hpp"

#include <algorithm>

namespace weft::sim {

TimerId Events::after(Duration delay, Action action) {
    const TimerId event = queue_.add(now() + delay, std::move(action));
    if (!running_) set_alarm();
    return event;
}

void Events::run_due() {
    running_ = true;
    for (const Time limit = scheduler_.now(); !queue_.empty() && queue_.next() <= limit;) {
        current_ = queue_.next();
        queue_.run_next();
    }
    current_.reset();
    running_ = false;
    set_alarm();
}

void Events::set_alarm() {
    if (queue_.empty() || (timer_.running() && alarm_ <= queue_.next())) return;
    alarm_ = queue_.next();
    timer_.start(std::max(alarm_ - scheduler_.now(), Duration{}), [this] { run_due(); });
}

}  // namespace weft::sim
