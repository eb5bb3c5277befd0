#pragma once

#include <functional>
#include <map>
#include <utility>

#include "base/scheduler.hpp"

namespace weft {

/// What a log summary counts: a tally for each key, kept for a minute from the first use.
template <typename Key, typename Tally>
class MinuteTallies {
public:
    using Map = std::map<Key, Tally>;

    /// `summarise` gets the tallies at the end of their minute.
    MinuteTallies(Scheduler& scheduler, std::function<void(Map&)> summarise)
        : timer_(scheduler), summarise_(std::move(summarise)) {}

    /// The key's tally, which starts as `first`.
    Tally& tally_for(const Key& key, const Tally& first = {}) {
        if (!timer_.running()) timer_.start(60s, [this] { end_minute(); });
        return tallies_.try_emplace(key, first).first->second;
    }
    Map& all() { return tallies_; }

private:
    void end_minute() {
        Map ended;
        ended.swap(tallies_);
        summarise_(ended);
    }

    Timer timer_;
    std::function<void(Map&)> summarise_;
    Map tallies_;
};

}  // namespace weft
