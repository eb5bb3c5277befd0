#include "web/link_condition.hpp"

#include "fabric/link_health.hpp"

namespace weft::web {

LinkCondition condition_of(const Status& status, PortRef port) {
    const Fabric& fabric = status.snapshot->fabric();
    const auto is_drained = [&](PortRef end) {
        const Guid guid = fabric[end.node].guid;
        return status.steering &&
               (status.steering->drained.contains({guid, end.number}) || status.steering->drained.contains({guid, 0}));
    };
    const PortRef peer = fabric[port].peer;
    const PortState least = std::min(fabric[port].state(), fabric[peer].state());
    if (least <= PortState::down) return LinkCondition::down;
    if (is_drained(port) || is_drained(peer)) return LinkCondition::drained;
    if (least != PortState::active) return LinkCondition::inactive;
    return is_throttled(fabric, port) ? LinkCondition::slow : LinkCondition::active;
}

}  // namespace weft::web
