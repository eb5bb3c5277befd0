// Finds the groups of a dragonfly from its cables alone, even if some are missing.
#pragma once

#include <optional>

#include "routing/graph/graph.hpp"

namespace weft::routing {

using GroupId = std::uint32_t;

/// Each group is connected in itself, and most pairs of groups have a cable.
struct DragonflyGroups {
    /// Dragonfly+: a group is a two-level tree. Otherwise its switches are all cabled to each other.
    bool are_trees = false;
    /// By switch.
    std::vector<GroupId> of;
    std::vector<std::vector<SwitchId>> members;
    /// By group, those that it has a cable to, sorted.
    std::vector<std::vector<GroupId>> neighbours;

    std::size_t count() const { return members.size(); }
    bool is_global(const weft_link& link) const { return of[link.from] != of[link.to]; }
};

std::optional<DragonflyGroups> find_tree_groups(const Graph& graph);
/// Groups of at least three switches.
std::optional<DragonflyGroups> find_meshed_groups(const Graph& graph);
/// Of either kind.
std::optional<DragonflyGroups> find_groups(const Graph& graph);

/// Whether every two groups have as many cables as any other two, and no group lacks one of its own.
bool is_whole(const Graph& graph, const DragonflyGroups& groups);

}  // namespace weft::routing
