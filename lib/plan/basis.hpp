// The steps that all ways of planning share.
#pragma once

#include "plan/make_plan.hpp"

namespace weft {

/// What the last plan left, under today's orders.
RoutingBasis inherited_basis(const PlanInput& input);

/// Enters what `router` has come to. The basis keeps its tables if the outcome has none.
void note_outcome(Plan& plan, const routing::Outcome& outcome, const std::shared_ptr<const routing::Router>& router);

/// Reports the SLs that the policy asks for in vain, if that is news.
void note_refused_sls(Plan& plan, EventSink& events);

}  // namespace weft
