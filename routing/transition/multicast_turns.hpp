#pragma once

#include "routing/proof/proof.hpp"

namespace weft::routing {

/// The turns that hosts' packets can take if masks send them over these links, each in its one direction. The links
/// need not be a tree. `tables` has been proved.
std::vector<proof::Dependency> multicast_turns(const Tables& tables, std::span<const LinkId> links);

/// Adds the turns of the multicast tree of `tables`, so that routes which are added later do not conflict with it.
void add_tree_turns(const Tables& tables, proof::DependencyGraph& dependencies);

}  // namespace weft::routing
