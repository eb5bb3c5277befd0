#include "history/recent_losses.hpp"

#include "history/event_log.hpp"
#include "history/link_losses.hpp"

namespace weft::history {

void RecentLosses::note(const StoredEvent& event) {
    const std::vector<LinkLoss> ends = losses_in({&event, 1});
    if (ends.empty()) return;
    const std::scoped_lock lock(mutex_);
    losses_.insert(losses_.end(), ends.begin(), ends.end());
    while (losses_.size() > kMostLosses || losses_.front().time < event.time - kLossMemory) losses_.pop_front();
}

void RecentLosses::recall(const Database& database) {
    const std::vector<WallTime> times = outer_event_times(database);
    if (times.empty()) return;
    const EventQuery query = loss_query({.since = bounded(times.back()) - kLossMemory});
    const std::vector<LinkLoss> earlier = losses_in(read_events(database, query));
    const std::scoped_lock lock(mutex_);
    losses_.insert(losses_.begin(), earlier.begin(), earlier.end());
}

std::vector<LinkLoss> RecentLosses::all() const {
    const std::scoped_lock lock(mutex_);
    return {losses_.begin(), losses_.end()};
}

}  // namespace weft::history
