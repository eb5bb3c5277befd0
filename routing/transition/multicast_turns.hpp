#pragma once

#include "routing/proof/proof.hpp"

namespace weft::routing {

/// The turns that hosts' packets can take if masks send them over these links, each in its one direction. The links
/// need not be a tree. `tables` has been proved.
std::vector<proof::Dependency> multicast_turns(const Tables& tables, std::span<const LinkId> links);

}  // namespace weft::routing
