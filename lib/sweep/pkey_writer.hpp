// The P_Key tables of end ports, and of the switch ports that face them.
#pragma once

#include "base/task.hpp"
#include "sweep/writer.hpp"

namespace weft {

/// Fills in `Port::pkeys` of these end ports where it is unknown. It stays null for a port that does not answer.
Task read_pkeys(SweepContext context, std::vector<PortRef> ports);

/// Comes before the PortInfo Sets, which switch enforcement on where this has put a table in place.
Task write_pkeys(Writer& writer);

}  // namespace weft
