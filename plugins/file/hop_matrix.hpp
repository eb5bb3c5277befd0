// The hop counts of opensm-lid-matrix.dump.
#pragma once

#include <bitset>
#include <map>

#include "base/text.hpp"

namespace weft::routing {

/// By switch GUID and LID, the ports with the fewest hops.
using HopMatrix = std::map<std::pair<std::uint64_t, unsigned>, std::bitset<256>>;

/// Throws an Error with file, line and cause.
HopMatrix read_hop_matrix(const TextFile& file);

}  // namespace weft::routing
