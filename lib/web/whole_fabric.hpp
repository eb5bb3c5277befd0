#pragma once

#include "model/fabric.hpp"
#include "model/hardware.hpp"

namespace weft::web {

/// The fabric with what is missing put back, for drawing. Its own nodes keep their ids, and the missing ones follow.
/// Those have no LIDs, and a port's GUID is that of its node. `hardware` may be null.
Fabric whole_fabric(const Fabric& present, const Hardware* hardware);

}  // namespace weft::web
