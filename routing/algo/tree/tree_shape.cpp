#include "routing/algo/tree/tree_shape.hpp"

#include <algorithm>

#include "routing/graph/distances.hpp"

namespace weft::routing {
namespace {

/// A tree may lack an up/down path for one host pair in this many.
constexpr std::uint64_t kPairsPerDetour = 10;

std::vector<SwitchId> given_roots(const Graph& graph, std::span<const std::uint64_t> guids) {
    std::vector<SwitchId> roots;
    for (const std::uint64_t guid : guids)
        if (const SwitchId id = graph.find_switch(guid); id != WEFT_NONE) roots.push_back(id);
    std::ranges::sort(roots);
    roots.erase(std::unique(roots.begin(), roots.end()), roots.end());
    return roots;
}

/// Down to the lowest host, so that spare switches add none.
unsigned count_levels(const Orientation& orientation) {
    const auto depth = distances_from(orientation.graph(), orientation.roots());
    unsigned deepest = 0;
    for (const SwitchId id : orientation.graph().switches_with_hosts()) deepest = std::max(deepest, depth[id]);
    return deepest + 1;
}

std::string check_hosts_are_on_leaves(const Orientation& orientation) {
    const Graph& graph = orientation.graph();
    const auto below = orientation.hosts_below();
    std::uint32_t higher = 0;
    for (const SwitchId id : graph.switches_with_hosts())
        if (below[id] > graph.hosts()[id]) higher += graph.hosts()[id];
    if (higher * 2 <= graph.host_count()) return {};
    return fmt::format("{} of {} hosts are not on leaf switches", higher, graph.host_count());
}

std::string check_paths(const Orientation& orientation) {
    const std::uint64_t hosts = orientation.graph().host_count();
    const std::uint64_t lacking = orientation.host_pairs_without_path();
    if (lacking * kPairsPerDetour <= hosts * (hosts - 1)) return {};
    return fmt::format("{} of {} host pairs have no path that goes up and then down", lacking, hosts * (hosts - 1));
}

}  // namespace

TreeShape find_tree_shape(const Graph& graph, const Options& options) {
    const auto listed = options.guids("root_guid_file");
    std::vector<SwitchId> roots = given_roots(graph, listed);
    const bool roots_given = !roots.empty();
    std::optional<TreeLevels> full_tree = find_full_tree(graph);
    if (full_tree && roots.empty()) roots = full_tree->levels().back().switches;
    TreeShape shape{roots.empty() ? orient_by_closeness(graph) : orient_from_roots(graph, roots), roots_given};
    if (full_tree && roots == full_tree->levels().back().switches) shape.full_tree = std::move(full_tree);
    if (!shape.roots_given) shape.objection = check_hosts_are_on_leaves(shape.orientation);
    if (shape.objection.empty()) shape.objection = check_paths(shape.orientation);
    shape.description = fmt::format("{}-level tree", count_levels(shape.orientation));
    if (shape.roots_given)
        shape.description += " with the roots of root_guid_file";
    else if (!listed.empty())
        shape.description += " (root_guid_file names no switch of this fabric)";
    return shape;
}

std::optional<Orientation> orient_as_tree(const Graph& graph) {
    const std::optional<TreeLevels> full_tree = find_full_tree(graph);
    Orientation orientation =
        full_tree ? orient_from_roots(graph, full_tree->levels().back().switches) : orient_by_closeness(graph);
    if (!check_hosts_are_on_leaves(orientation).empty()) return std::nullopt;
    return orientation;
}

TreeShape rank_any_graph(const Graph& graph, const Options& options) {
    TreeShape shape = find_tree_shape(graph, options);
    if (shape.roots_given || shape.objection.empty()) return shape;
    shape.orientation = orient_from_root(graph, find_centre(graph));
    shape.description = "not a tree; ranked from the most central switch";
    return shape;
}

}  // namespace weft::routing
