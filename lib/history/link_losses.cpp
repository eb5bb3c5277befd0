#include "history/link_losses.hpp"

namespace weft::history {

EventQuery loss_query(Period period) {
    return {.period = period, .kinds = {std::string(event::kLinkDown.name)}, .most = kMostLosses / 2};
}

std::vector<LinkLoss> losses_in(std::span<const StoredEvent> events) {
    std::vector<LinkLoss> losses;
    for (const StoredEvent& event : events) {
        if (event.kind != event::kLinkDown.name) continue;
        for (const unsigned end : {0, 1})
            if (event.guids.at(end) != 0 && event.ports.at(end) != 0)
                losses.push_back({event.time, {event.guids.at(end), event.ports.at(end)}});
    }
    return losses;
}

}  // namespace weft::history
