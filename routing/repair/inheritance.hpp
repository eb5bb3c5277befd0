// The start of a repair: a routing by the numbers of a later network. What has arrived there is given its home routes,
// or else those of `advice`, which may be null. They are only proposals, and need not arrive.
#pragma once

#include "routing/repair/change.hpp"
#include "routing/repair/draft.hpp"

namespace weft::repair {

/// Its multicast tree may be in pieces. Throws an Error if an SL or a port's class is not known.
routing::Tables inherit_all_but_lfts(const routing::Tables& previous, const Change& change,
                                     const routing::Tables* advice);
Draft inherit_lfts(const routing::Tables& previous, const Change& change, const routing::Tables* advice);

/// Without those that are lost.
std::vector<SwitchId> renumbered(std::vector<SwitchId> ids, const proof::Renumbering& change);

}  // namespace weft::repair
