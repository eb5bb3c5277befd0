// The proof as one would first write it: packet by packet. It shares no code with the real one.
#pragma once

#include <set>

#include "routing/host/tables.hpp"

namespace weft::routing {

/// A link and a VL.
using SlowLane = std::pair<std::uint32_t, unsigned>;
using SlowEdges = std::set<std::pair<SlowLane, SlowLane>>;

struct SlowProof {
    bool all_arrive = true;
    SlowEdges between_hosts, with_management;
    std::vector<std::uint64_t> loads;
    std::uint16_t sls = 0, vls = 0;
};

SlowProof prove_slowly(const Tables& tables, std::uint16_t dropped_sls = 0);
bool has_cycle(SlowEdges edges);

}  // namespace weft::routing
