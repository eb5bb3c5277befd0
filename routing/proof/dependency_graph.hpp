// A channel dependency graph that stays acyclic as it grows, by the method of Pearce and Kelly: the lanes are kept in
// topological order, and an edge against that order searches only the lanes between its ends.
#pragma once

#include <optional>

#include "routing/proof/dependency_set.hpp"

namespace weft::proof {

class DependencyGraph {
public:
    /// Nothing if the edges have a cycle.
    static std::optional<DependencyGraph> from(DependencySet edges);

    /// Adds all of the edges or, if they would close a cycle, none. Those already present cost next to nothing.
    /// The graph makes room for VLs that it lacks.
    bool try_add(std::span<const Dependency> edges);
    /// Whether `try_add` would succeed.
    bool allows(std::span<const Dependency> edges);
    /// Whether the edge runs along the present order. Any number of such edges close no cycle.
    bool is_in_order(Dependency edge) const {
        return ranks_[edges_.number(edge.from)] < ranks_[edges_.number(edge.to)];
    }
    const DependencySet& edges() const { return edges_; }

    /// The edges whose links remain in a later network, by their numbers there.
    DependencyGraph carried_over(const Renumbering& change) const;
    /// In the same order, so that the edges are quick to add again.
    DependencyGraph without_edges() const;

private:
    using Lanes = std::vector<std::uint32_t>;

    DependencyGraph(DependencySet edges, std::vector<std::uint32_t> ranks);
    /// Stops at the first edge that would close a cycle. `added` receives those that were new.
    bool add_each(std::span<const Dependency> edges, std::vector<Dependency>& added);
    bool order_before(std::uint32_t from, std::uint32_t to);
    Lanes descendants_up_to(std::uint32_t start, std::uint32_t last);
    Lanes ancestors_down_to(std::uint32_t start, std::uint32_t first);

    DependencySet edges_;
    /// By lane, all different. Every edge leads to a higher rank.
    std::vector<std::uint32_t> ranks_;
    /// All false between searches.
    std::vector<std::uint8_t> seen_;
};

/// The lanes of a short cycle, in order. Empty if there is none.
std::vector<Lane> find_cycle(const DependencySet& edges);

}  // namespace weft::proof
