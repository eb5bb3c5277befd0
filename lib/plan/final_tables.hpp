// The last step of every way to a plan: it adds the groups of adaptive routing, and the LIDs of virtual ports.
#pragma once

#include "plan/adaptive_plan.hpp"
#include "plan/make_plan.hpp"

namespace weft {

/// `plan.tables` must be static routes, or still those of `input.previous`. Returns false if the groups of a frozen
/// switch do not fit them.
bool finish_tables(Plan& plan, const PlanInput& input);

}  // namespace weft
