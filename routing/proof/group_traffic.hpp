// The proof for adaptive routing. A packet may leave each switch by its static port or by any port of its group, and
// every path that these choices allow must arrive. The turns of all of them are gathered for the dependency graph.
#pragma once

#include "routing/proof/alike_lids.hpp"
#include "routing/proof/dependency_set.hpp"

namespace weft::proof {

/// LIDs for which hosts' packets can take a turn.
struct TurnUse {
    Dependency turn;
    AlikeLids lids;
};

struct GroupTraffic {
    DependencySet between_hosts;
    /// With those of `between_hosts`.
    DependencySet with_management;
    std::uint16_t vls = 0;
    /// The LIDs for which some choice loops, is dropped by a VL map, or is lost where the static port is not.
    std::vector<Destination> astray;
    /// Of the turns that were asked about.
    std::vector<TurnUse> uses;
};

/// In order, the LIDs that have a group on some switch.
std::vector<Destination> grouped_destinations(const routing::Graph& graph, const routing::Tables& tables);

/// Follows every choice for `destinations`, of which those without an endpoint count as hosts. `tables.groups` must not
/// be empty. The result does not depend on the number of threads.
GroupTraffic follow_groups(const std::shared_ptr<const Wiring>& wiring, const routing::Tables& tables,
                           std::span<const Destination> destinations, std::span<const Dependency> asked_about = {});

}  // namespace weft::proof
