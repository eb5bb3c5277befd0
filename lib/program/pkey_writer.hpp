// The P_Key tables of end ports, and of the switch ports that face them.
#pragma once

#include "base/task.hpp"
#include "plan/pkey_plan.hpp"
#include "program/writer.hpp"

namespace weft {

/// Comes before the PortInfo Sets, which switch enforcement on where this has put a table in place.
/// `before_change` is called before the first Set to a running port.
Task write_pkeys(Writer& writer, Action before_change);
/// The same for our own port and the switch port that faces it.
Task write_own_pkeys(Writer& writer);

}  // namespace weft
