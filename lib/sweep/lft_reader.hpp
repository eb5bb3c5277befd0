#pragma once

#include "base/task.hpp"
#include "sweep/context.hpp"
#include "sweep/scope.hpp"

namespace weft {

/// Reads the tables that the model lacks, of switches that carry traffic. An idle switch is simply overwritten.
/// Switches that do not answer are added to `look_again`.
Task read_running_tables(SweepContext context, Scope& look_again);

}  // namespace weft
