// Keeps the multicast tree spanning, and free of credit loops together with the unicast routes.
#pragma once

#include "routing/proof/broadcast.hpp"
#include "routing/proof/proof.hpp"

namespace weft::repair {

/// Makes `tables.multicast_parent` a spanning tree that `unicast` allows, with as many as it can of the links that it
/// has, which need not form a tree. If it finds none, it leaves one that merely spans, for the proof to refuse.
void fit_multicast_tree(routing::Tables& tables, const proof::Evidence& unicast);

}  // namespace weft::repair
