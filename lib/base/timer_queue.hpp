#pragma once

#include <map>

#include "base/scheduler.hpp"

namespace weft {

/// Actions in order of time. Equal times keep the order of insertion, which makes a simulation repeatable.
class TimerQueue {
public:
    TimerId add(Time when, Action action) {
        const TimerId id{when, ++sequence_};
        actions_.emplace(id, std::move(action));
        return id;
    }
    void cancel(TimerId id) { actions_.erase(id); }
    bool empty() const { return actions_.empty(); }
    Time next() const { return actions_.begin()->first.first; }
    void run_next() { actions_.extract(actions_.begin()).mapped()(); }

private:
    std::map<TimerId, Action> actions_;
    std::uint64_t sequence_ = 0;
};

}  // namespace weft
