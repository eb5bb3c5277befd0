// The levels of a fat-tree, and its links up in an order that is the same on every switch of a level.
//
// A plane is a part of the tree that hangs together without the levels below it. Links up are numbered by the plane
// that they lead into, so the same digits lead from every leaf to the same root, whichever ports the cables use.
#pragma once

#include <optional>

#include "routing/graph/graph.hpp"

namespace weft::routing {

class TreeLevels {
public:
    struct Level {
        std::vector<SwitchId> switches;
        /// How many uplinks and parents a switch has if it lacks no cable.
        std::uint32_t uplinks = 0;
        std::uint32_t parents = 0;
    };

    /// Levels count from `leaves`. Nothing if a cable joins two switches of one level, or the planes are too many.
    static std::optional<TreeLevels> above(const Graph& graph, std::span<const SwitchId> leaves);

    const Graph& graph() const { return *graph_; }
    /// The leaves come first.
    const std::vector<Level>& levels() const { return levels_; }
    std::uint32_t level_of(SwitchId id) const { return level_of_[id]; }
    /// As many as its level says, with WEFT_NONE for each missing cable.
    std::span<const LinkId> uplinks(SwitchId id) const { return uplinks_[id]; }
    /// Counts the switches of one level and plane.
    std::uint32_t place_in_plane(SwitchId id) const { return places_[id]; }
    /// The share of the uplinks that are missing, or slower than others of their level.
    double damage() const;
    /// By level, the leaves below each switch. Empty unless the subtrees of each level are separate and of one size.
    std::vector<std::uint32_t> subtree_sizes() const;
    /// No routing has a worst weighted load below this: a subtree's hosts talk to the others over its uplinks.
    float least_worst_load() const;

private:
    class Components;

    explicit TreeLevels(const Graph& graph) : graph_(&graph) {}
    std::vector<LinkId> links_to_level(SwitchId id, std::uint32_t level) const;
    bool number_uplinks(std::uint32_t level, Components& planes);

    const Graph* graph_;
    std::vector<Level> levels_;
    std::vector<std::uint32_t> level_of_;
    std::vector<std::vector<LinkId>> uplinks_;
    std::vector<std::uint32_t> places_;
};

/// The levels of a tree that lacks no cable and has hosts only on leaves. One host is enough to tell which way is up.
std::optional<TreeLevels> find_full_tree(const Graph& graph);

}  // namespace weft::routing
