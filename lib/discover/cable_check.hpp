#pragma once

#include "access/context.hpp"
#include "access/scope.hpp"
#include "base/task.hpp"

namespace weft {

/// Whether a switch in `scope` has lost a link of `network`, or does not answer. It changes neither the model nor the
/// switches' change flags, so it may run while a plan is being made.
TaskFor<bool> has_lost_cable(SweepContext context, Scope scope, std::shared_ptr<const routing::Network> network);

}  // namespace weft
