#include "web/link_condition.hpp"

#include "model/link_health.hpp"

namespace weft::web {

LinkCondition condition_of(const Status& status, PortRef port) {
    const Fabric& fabric = status.snapshot->fabric();
    const PortRef peer = fabric[port].peer;
    const PortState least = std::min(fabric[port].state(), fabric[peer].state());
    if (least <= PortState::down) return LinkCondition::down;
    if (status.is_drained(port)) return LinkCondition::drained;
    if (least != PortState::active) return LinkCondition::inactive;
    return is_throttled(fabric, port) ? LinkCondition::slow : LinkCondition::active;
}

}  // namespace weft::web
