// The proof as one would first write it: packet by packet. It shares no code with the real one.
#pragma once

#include <set>

#include "routing/model/tables.hpp"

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

SlowProof prove_slowly(const Tables& tables, std::uint16_t dropped_sls = 0, unsigned wanted_sl = 0);
/// Adds a packet from each host to each other along the multicast tree, which must span the switches.
void multicast_slowly(const Tables& tables, unsigned wanted_sl, SlowProof& proof);
/// Unicast and multicast on all SLs that `tables` grant.
SlowProof prove_all_grants_slowly(const Tables& tables);
bool has_cycle(SlowEdges edges);

}  // namespace weft::routing
