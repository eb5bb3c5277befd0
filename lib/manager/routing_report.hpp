#pragma once

#include "base/log.hpp"
#include "routing/host/router.hpp"

namespace weft {

/// Tells the operator what routing came of, as far as it is news. `previous` is null at a start or takeover.
void report_routing(Log& log, const routing::Outcome& outcome, const routing::Tables* previous, bool is_foreign);
/// `refused` has a bit for each SL that the policy asks for and `tables` do not grant.
void report_refused_sls(Log& log, const routing::Tables& tables, std::uint16_t refused);

}  // namespace weft
