// LinearFDBTop, which is also the mark that Weft leaves on a switch.
//
// Other managers set the top to the highest LID, or to the end of a block. Weft sets it above the highest LID, to the
// last entry but one of a block. A running switch with any other top has had another manager since.
#pragma once

#include "model/fabric.hpp"

namespace weft {

constexpr unsigned kMarkedEntry = kLidsPerBlock - 2;

/// The top for a switch that must hold `highest_lid`, and should not get a lower top than `least`.
inline unsigned marked_top(const Node& node, unsigned highest_lid, unsigned least) {
    const unsigned last = std::clamp<unsigned>(node.switch_info[IB_SW_LINEAR_FDB_CAP_F], 2, kMaxUnicastLid + 1) - 1;
    const unsigned from = std::max(highest_lid + 1, least);
    const unsigned marked = (from + 1) / kLidsPerBlock * kLidsPerBlock + kMarkedEntry;
    // A table that is full has no room for the mark.
    return std::max(highest_lid, std::min(marked, last - 1));
}

inline bool has_marked_top(const Node& node, unsigned highest_running_lid) {
    const unsigned top = node.switch_info[IB_SW_LINEAR_FDB_TOP_F];
    return top % kLidsPerBlock == kMarkedEntry && top > highest_running_lid;
}

}  // namespace weft
