// The short way to a repair, which needs neither a copy of the model nor an engine.
#pragma once

#include "plan/make_plan.hpp"

namespace weft {

/// Whether the cables between switches that have gone can be dealt with before all else in the Delta. The last plan
/// must be on the wire in full. It reads little of `fabric`.
bool can_repair_alone(const Fabric& fabric, const PlanInput& input);

/// Nothing if the routes cannot be mended. The plan `is_repair_only` if the Delta has other news.
std::optional<Plan> plan_repair(const PlanInput& input);

}  // namespace weft
