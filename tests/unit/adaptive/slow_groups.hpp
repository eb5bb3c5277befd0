// The proof of groups as one would first write it: one LID and one packet at a time. It shares no code with the real
// one.
#pragma once

#include "tests/unit/proof/slow_proof.hpp"

namespace weft::routing {

struct SlowGroups {
    /// The LIDs for which some choice is lost, and those for which one loops.
    std::set<unsigned> lost, looping;
    bool names_empty_group = false;
    SlowEdges between_hosts, with_management;
};

/// The static port and those of the group.
std::set<unsigned> choices_of(const Tables& tables, std::uint32_t at, unsigned lid);
/// Covers every LID that a row has. One without an endpoint carries hosts' traffic, and need not arrive.
SlowGroups follow_slowly(const Tables& tables);
/// Those of the multicast tree.
SlowEdges multicast_edges(const Tables& tables);

}  // namespace weft::routing
