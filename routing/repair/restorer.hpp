// Gives a link that has returned the routes that its loss displaced.
//
// A switch gets its home entry back only if its whole home route is there. Any other route ends at such a switch or at
// the destination, so none can loop.
#pragma once

#include "routing/repair/change.hpp"
#include "routing/repair/draft_routes.hpp"

namespace weft::repair {

/// All routes of the draft must arrive. If `dependencies` is not null, a LID stays displaced unless they allow its
/// turns. Otherwise that is left to the proof, which alone can tell that the detours' turns are no longer used.
void restore_home_routes(const DraftRoutes& routes, const Change& change, proof::DependencyGraph* dependencies);

}  // namespace weft::repair
