// LIDs that take the routes of another, as a virtual port's takes those of its physical port. They need no engine and
// no proof, since their packets make no turn that the other LID's do not.
#pragma once

#include "routing/model/tables.hpp"

namespace weft::routing {

/// The same tables, in which each alias has the port, group and SL of its LID on every switch.
/// `previous` is the last result, or null. Rows that have not changed are shared with it.
std::shared_ptr<const Tables> with_aliases(const std::shared_ptr<const Tables>& tables, const LidAliases& aliases,
                                           const Tables* previous);

}  // namespace weft::routing
