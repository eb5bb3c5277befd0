// Partitions list ports by GUID, so an adapter that replaces another is in none of its partitions. Weft says so, and
// grants nothing: any host can show a new GUID.
#pragma once

#include "model/hardware_update.hpp"
#include "policy/partitions.hpp"

namespace weft {

struct LostMembership {
    const policy::Partition* partition;
    /// What it says of the old port.
    policy::Member member;
};

/// Where `old_port` is listed, and has a right that `new_port` lacks.
std::vector<LostMembership> lost_memberships(const policy::Partitions& partitions, Guid old_port, Guid new_port);

/// Gives the new adapters their `former_ports`, and drops those that no longer matter.
void follow_former_ports(HardwareUpdate& update, const policy::Partitions& partitions);

}  // namespace weft
