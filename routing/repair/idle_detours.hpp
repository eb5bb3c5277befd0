#pragma once

#include "routing/graph/graph.hpp"
#include "routing/model/tables.hpp"

namespace weft::repair {

/// The rows of proved, plain `tables`, with shorter routes from the switches that carry no host's packets to a LID.
/// A detour there does static routing no harm, but would keep a new link out of the groups that lead to that switch.
std::vector<routing::Row> without_idle_detours(const routing::Graph& graph, const routing::Tables& tables);

}  // namespace weft::repair
