#pragma once

#include "routing/proof/proof.hpp"

namespace weft::routing {

/// The turns that hosts' packets can take if masks send them over these links, each in its one direction. The links
/// need not be a tree. `tables` has been proved.
std::vector<proof::Dependency> multicast_turns(const Tables& tables, std::span<const LinkId> links);

struct MulticastFit {
    /// The links that masks must not send to.
    std::vector<LinkId> withheld;
    /// Whether the rest closes no cycle.
    bool is_safe = true;
};

/// Adds those turns. Where one would close a cycle, one of its two links is withheld, but none that leaves a switch in
/// `keeps_masks`, which may be empty.
MulticastFit fit_multicast(const Tables& tables, std::span<const LinkId> links, const std::vector<bool>& keeps_masks,
                           proof::DependencyGraph& dependencies);

/// Adds the turns of the multicast tree of `tables`, so that routes which are added later do not conflict with it.
void add_tree_turns(const Tables& tables, proof::DependencyGraph& dependencies);

}  // namespace weft::routing
