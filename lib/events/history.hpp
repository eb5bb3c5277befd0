#pragma once

#include <chrono>
#include <deque>
#include <mutex>
#include <string>
#include <vector>

#include "events/event.hpp"

namespace weft {

/// The latest events, for operators who cannot read the log. Any thread may use it.
class EventHistory {
public:
    static constexpr std::size_t kMostKept = 1000;

    struct Entry {
        /// Counted from 1.
        std::uint64_t number;
        std::chrono::system_clock::time_point time;
        Event event;
    };

    void add(const Event& event) {
        const std::scoped_lock lock(mutex_);
        events_.push_back({events_.empty() ? 1 : events_.back().number + 1, std::chrono::system_clock::now(), event});
        if (events_.size() > kMostKept) events_.pop_front();
    }

    /// A number that has not been given out is from an earlier run, and gets them all.
    std::vector<Entry> after(std::uint64_t number) const {
        const std::scoped_lock lock(mutex_);
        if (events_.empty() || number < events_.front().number || number > events_.back().number)
            return {events_.begin(), events_.end()};
        return {events_.end() - static_cast<std::ptrdiff_t>(events_.back().number - number), events_.end()};
    }

private:
    mutable std::mutex mutex_;
    std::deque<Entry> events_;
};

}  // namespace weft
