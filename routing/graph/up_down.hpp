// Up*/down* routing of every LID, for any orientation.
//
// With several roots, some switches have no legal path to others: one root to the next, and in a badly damaged tree
// even two leaves. Those entries follow a second orientation, which has a single leaf on top, until they meet a legal
// path. That gathers the forbidden turns near that leaf, where they seldom close a cycle. If hosts take such turns, the
// result is checked.
#pragma once

#include "routing/graph/engine_api.hpp"
#include "routing/graph/next_hops.hpp"

namespace weft::routing {

/// Writes routes to all LIDs by a rule. It may be called again with another.
using TableFiller = std::function<void(const NextHopRule&)>;

/// Sets the tables, roots, multicast tree and explanation, which starts with `description`. Traffic between hosts
/// has no credit loop: if `orientation` cannot give that, one with a single root is used instead.
void route_up_down(const Orientation& orientation, const std::string& description, const TableFiller& fill,
                   Result& result);

}  // namespace weft::routing
