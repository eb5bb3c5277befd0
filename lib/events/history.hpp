#pragma once

#include <deque>
#include <functional>
#include <mutex>
#include <string>
#include <vector>

#include "base/wall_time.hpp"
#include "events/event.hpp"

namespace weft {

/// The latest events of this run, for operators who cannot read the log. Any thread may use it.
class EventHistory {
public:
    static constexpr std::size_t kMostKept = 1000;

    struct Entry {
        /// Counted from 1.
        std::uint64_t number;
        WallTime time;
        Event event;
    };

    /// Tells one run from another.
    WallTime started() const { return started_; }

    void add(const Event& event, WallTime time = wall_now()) {
        const std::scoped_lock lock(mutex_);
        events_.push_back({events_.empty() ? 1 : events_.back().number + 1, time, event});
        if (watcher_) watcher_(events_.back());
        if (events_.size() > kMostKept) events_.pop_front();
    }

    /// `watcher` gets those that are kept and then each new one, and must not block. It may be empty.
    void watch(std::function<void(const Entry&)> watcher) {
        const std::scoped_lock lock(mutex_);
        watcher_ = std::move(watcher);
        if (!watcher_) return;
        for (const Entry& entry : events_) watcher_(entry);
    }

    /// A number that has not been given out is from an earlier run, and gets them all.
    std::vector<Entry> after(std::uint64_t number) const {
        const std::scoped_lock lock(mutex_);
        if (events_.empty() || number < events_.front().number || number > events_.back().number)
            return {events_.begin(), events_.end()};
        return {events_.end() - static_cast<std::ptrdiff_t>(events_.back().number - number), events_.end()};
    }

private:
    const WallTime started_ = wall_now();
    mutable std::mutex mutex_;
    std::function<void(const Entry&)> watcher_;
    std::deque<Entry> events_;
};

}  // namespace weft
