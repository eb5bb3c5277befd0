// The P_Key tables of end ports, and of the switch ports that face them.
#pragma once

#include "base/task.hpp"
#include "plan/pkey_plan.hpp"
#include "sweep/writer.hpp"

namespace weft {

std::uint32_t pkey_modifier(const Fabric& fabric, PortRef port, unsigned block);
unsigned pkey_blocks(const Fabric& fabric, PortRef port);
Attribute pkey_block(const PKeys& table, unsigned block);

/// Fills in `Port::pkeys` of these ports where it is unknown. It stays null for a port that does not answer.
Task read_pkeys(SweepContext context, std::vector<PortRef> ports);

/// Comes before the PortInfo Sets, which switch enforcement on where this has put a table in place.
/// `before_change` is called before the first Set to a running port.
Task write_pkeys(Writer& writer, Action before_change);

}  // namespace weft
