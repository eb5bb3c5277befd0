#pragma once

#include "access/context.hpp"
#include "base/task.hpp"
#include "plan/plan.hpp"

namespace weft {

/// Whether every host can reach an SA on our port. Limited members of the default partition reach only a full one,
/// and a policy may make only the master that.
bool is_full_member(const Fabric& fabric);

/// Points these running hosts at a new master, with ClientReregister, and changes nothing else. Their PortInfo must
/// have just been read. A host that misses it is told by the sweep that follows.
Task write_sm_lids(SweepContext context, const Plan& plan, std::vector<PortRef> hosts);

}  // namespace weft
