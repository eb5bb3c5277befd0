// The short way to a plan where only hosts have come, gone or changed. It reads their switches, and no others.
#pragma once

#include "plan/virtual_input.hpp"

namespace weft {

/// All that such a plan needs of the model.
struct HostChanges {
    LidMap lids;
    std::shared_ptr<const routing::Network> network;
    /// The switches with news, and all their hosts.
    std::set<Guid> nodes;
    VirtualInput virtual_ports;
};

/// Nothing if more than hosts may have changed. The last plan must be on the wire in full.
std::optional<HostChanges> find_host_changes(const Fabric& fabric, const PlanInput& input);

/// Nothing if the last plan's engine cannot follow.
std::optional<Plan> plan_for_hosts(const PlanInput& input, HostChanges changes, EventSink& events);

}  // namespace weft
