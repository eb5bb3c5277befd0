#pragma once

#include "base/task.hpp"
#include "program/writer.hpp"

namespace weft {

/// A switch on adaptive routing, and the groups whose ports it is to get.
using GroupUpdate = std::pair<NodeId, routing::GroupRow>;

/// Writes the blocks that differ, and leaves the entries as they are. Adds the switches that get any to `changed`.
/// No entry names an empty group, so a group that the model does not know counts as empty.
Task write_groups(Writer& writer, std::vector<GroupUpdate> updates, std::set<NodeId>& changed);

}  // namespace weft
