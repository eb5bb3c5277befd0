// Slurm wants a tree in which a switch has either nodes or switches below it, and each node is on one leaf.
// The levels above the leaves are groups by distance: real switches do not form a tree, and may have hosts anywhere.
#pragma once

#include "manager/status.hpp"

namespace weft::control {

struct SlurmTree {
    struct Switch {
        std::string name;
        /// The names of hosts for a leaf, and otherwise of switches.
        std::vector<std::string> below;
        bool is_leaf = false;
    };

    /// Each comes after those below it, so the root is last.
    std::vector<Switch> switches;
    /// For comments.
    std::vector<std::string> remarks;
};

/// Hosts that are missing keep their places. Throws an Error if no host has a name.
SlurmTree slurm_tree(const Status& status);

}  // namespace weft::control
