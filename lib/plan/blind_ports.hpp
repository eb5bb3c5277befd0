// Switch ports whose link is Active, although the model has nothing behind them: the device there was already silent
// when we first looked, or is too far away. Hosts may be running behind such a port.
#pragma once

#include "model/fabric.hpp"

namespace weft {

std::vector<PortRef> blind_ports(const Fabric& fabric);

/// The LIDs that the switches send out of those ports, in order.
std::vector<Lid> lids_behind(const Fabric& fabric, const std::vector<PortRef>& ports);

}  // namespace weft
