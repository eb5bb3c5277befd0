#pragma once

#include "model/fabric.hpp"

namespace weft {

/// The fabric as it was when its forwarding tables were written: two switches that still send each other's LIDs out
/// of dead ports get their cable back.
Fabric with_lost_cables(Fabric fabric);

}  // namespace weft
