// What a device's attributes hold before any subnet manager has written to them.
#pragma once

#include "topology/builder.hpp"

namespace weft {

/// Without ports: the builder adds them.
Attribute cold_node_info(const DeviceSpec& spec);

/// Fills in SwitchInfo and every PortInfo, keeping LIDs. `rates` are those of the cables, by port number.
void power_on(Node& node, const DeviceSpec& spec, std::span<const LinkRate> rates);

}  // namespace weft
