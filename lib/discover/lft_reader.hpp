#pragma once

#include "access/context.hpp"
#include "base/task.hpp"

namespace weft {

/// Reads the tables that the model lacks, of switches that carry traffic. An idle switch is simply overwritten.
Task read_running_tables(SweepContext context, std::vector<Failure>& failures);

}  // namespace weft
