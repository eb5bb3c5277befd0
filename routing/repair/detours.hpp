#pragma once

#include "routing/repair/change.hpp"
#include "routing/repair/draft_routes.hpp"

namespace weft::repair {

/// Home routes fit each other, but not always the detours round what is still lost. This keeps the detours that fit
/// them, and finds others for the rest. All routes must arrive, and `inherited` is `routes.lanes`, whose multicast tree
/// may change. Throws an Error if it finds no way.
void refit_detours(const DraftRoutes& routes, const Change& change, routing::Tables& inherited);

}  // namespace weft::repair
