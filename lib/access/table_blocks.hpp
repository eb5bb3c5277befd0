// The blocks in which SMPs carry P_Key tables.
#pragma once

#include "plan/pkey_plan.hpp"

namespace weft {

std::uint32_t pkey_modifier(const Fabric& fabric, PortRef port, unsigned block);
unsigned pkey_blocks(const Fabric& fabric, PortRef port);
Attribute pkey_block(const PKeys& table, unsigned block);

}  // namespace weft
