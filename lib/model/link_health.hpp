#pragma once

#include "model/fabric.hpp"

namespace weft {

/// The best width and speed that both ends of a link support.
LinkRate best_rate(const Fabric& fabric, PortRef port);

/// Whether the link has trained below that, and is also slower than another link of one of its ends. Devices claim
/// widths that no cable of theirs has, so the first alone could be true of every link.
bool is_throttled(const Fabric& fabric, PortRef port);

}  // namespace weft
