// A device can make up others without end, so the record of what is missing has limits. Each branch of the subnet gets
// an even share of them, and so made-up losses behind one port do not push out real ones elsewhere.
#pragma once

#include "model/hardware.hpp"

namespace weft {

constexpr std::size_t kMostMissingNodes = kMaxUnicastLid;
constexpr std::size_t kMostMissingCables = 4 * kMostMissingNodes;

bool is_full(const Hardware& hardware);

/// The branches are as the node `root` sees them.
void keep_within_limits(Hardware& hardware, Guid root);

}  // namespace weft
