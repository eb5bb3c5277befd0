// Routes to a host that has never been seen: the tree of shortest paths that meets the least load. Flows to one host
// do not compete with each other, so they stay together.
#pragma once

#include "routing/repair/draft_routes.hpp"

namespace weft::repair {

/// Only for a routing without VL maps. If those paths would close a cycle, it takes only turns that are in use, and
/// may then leave switches without an entry.
void propose_routes(const DraftRoutes& routes, const proof::Destination& to, std::span<const std::uint64_t> loads,
                    proof::DependencyGraph& dependencies);

}  // namespace weft::repair
