// Whether a fabric is a tree, and which way is up.
#pragma once

#include "routing/algo/tree/tree_levels.hpp"
#include "routing/sdk/engine_api.hpp"
#include "routing/sdk/orientation.hpp"

namespace weft::routing {

struct TreeShape {
    Orientation orientation;
    /// The roots are those of `root_guid_file`.
    bool roots_given = false;
    /// For the operator.
    std::string description;
    /// Why this is not a tree. Empty if it is one.
    std::string objection;
    /// Set if the tree lacks no cable. The orientation then follows its levels.
    std::optional<TreeLevels> full_tree;
};

/// Ranks from the switches of `root_guid_file` or, if the fabric has none of them, by the levels of a full tree or
/// else by closeness to the hosts.
TreeShape find_tree_shape(const Graph& graph, const Options& options);

/// From the cabling alone. Nothing unless most hosts are on leaves, but any number of cables may be missing.
std::optional<Orientation> orient_as_tree(const Graph& graph);

/// An orientation for any graph: the tree's if it is one or its roots are given, else from the most central switch.
TreeShape rank_any_graph(const Graph& graph, const Options& options);

}  // namespace weft::routing
