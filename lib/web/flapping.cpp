#include "web/flapping.hpp"

#include "history/link_losses.hpp"

namespace weft::web {
namespace {

constexpr unsigned kLossesOfAFlap = 3;

/// The present never waits for the disk.
std::vector<history::LinkLoss> known_losses(const Status& status, history::Period period) {
    if (status.history && !status.is_past) return status.history->recent_losses();
    if (status.history) return history::losses_in(status.history->events(history::loss_query(period)));
    if (!status.events) return {};
    std::vector<history::StoredEvent> events;
    for (EventHistory::Entry& entry : status.events->after(0))
        events.push_back(history::StoredEvent::of(status.events->started(), std::move(entry)));
    return history::losses_in(events);
}

}  // namespace

std::set<Place> flapping_ports(const Status& status) {
    const history::Period period{status.time - history::kLossMemory, status.time};
    std::map<Place, unsigned> counts;
    std::set<Place> flapping;
    for (const auto& [time, end] : known_losses(status, period)) {
        if (time < period.since || time > period.until) continue;
        if (++counts[end] == kLossesOfAFlap) flapping.insert(end);
    }
    return flapping;
}

}  // namespace weft::web
