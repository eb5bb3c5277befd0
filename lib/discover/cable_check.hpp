#pragma once

#include "access/context.hpp"
#include "access/scope.hpp"
#include "base/task.hpp"

namespace weft {

enum class CableVerdict {
    intact,
    /// A switch does not answer. It may have died, or only have lost an SMP.
    doubtful,
    lost,
};

/// Asks the switches in `scope` about their links in `network`. It changes neither the model nor the switches' change
/// flags, so it may run while a plan is being made.
TaskFor<CableVerdict> check_cables(SweepContext context, Scope scope, std::shared_ptr<const routing::Network> network);

}  // namespace weft
