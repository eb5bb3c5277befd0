// The groups of a tree: for each switch with hosts, the ports on the shortest paths to it that go up and then down.
//
// A switch sees only its own queues, so it would send as much to a neighbour that has lost half of its ways onward as
// to the others. Such a neighbour gets fewer ports, or is left out by some of the switches that could use it.
#pragma once

#include "routing/adaptive/group_draft.hpp"
#include "routing/sdk/orientation.hpp"

namespace weft::routing {

/// Sets the masks of every switch, and the depths. A group is empty where there is no such path.
void add_tree_groups(const Orientation& orientation, GroupDraft& draft);

}  // namespace weft::routing
