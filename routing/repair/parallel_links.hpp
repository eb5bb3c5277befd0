// Under adaptive routing, the parallel links of a grid are one channel. A repair that sent routes round a trunk which
// still has a link would add turns that fit only some of those links, and so cost many LIDs their groups.
#pragma once

#include "routing/repair/change.hpp"
#include "routing/repair/draft.hpp"

namespace weft::repair {

/// Proposes that the entries of each lost link take turns among its parallel ones, and that the multicast
/// tree takes one of those. It leaves fabrics that are trees alone.
void propose_parallel_links(const routing::Tables& previous, const Change& change, routing::Tables& inherited,
                            Draft& draft);

}  // namespace weft::repair
