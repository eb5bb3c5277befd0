// What switches and hosts say of their part in adaptive routing. All of this is Gets.
#pragma once

#include "access/context.hpp"
#include "base/task.hpp"

namespace weft {

/// Asks the devices of which the model does not know it yet, as far as the settings or the switches make it matter.
Task probe_adaptive_routing(SweepContext context, std::vector<Failure>& failures);

/// Notes the switch's ARInfo in the model, unless the switch is out of reach. Calls `then` with false if it has left
/// the question unanswered.
void ask_ar_info(const SweepContext& context, Batch& batch, NodeId node, std::function<void(bool)> then);

}  // namespace weft
