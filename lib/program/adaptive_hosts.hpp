// Tells hosts on which SLs they must expect packets out of order.
#pragma once

#include "base/task.hpp"
#include "program/writer.hpp"

namespace weft {

/// Adds the plan's SLs, before any switch reorders them. Returns false if a host that the plan counts on is left
/// without, which the model then shows.
TaskFor<bool> announce_reordered_sls(Writer& writer);
/// A host that reboots between being told and being armed shows no other sign of it. Returns false if one has.
TaskFor<bool> confirm_reordered_sls(Writer& writer, std::vector<PortRef> started);
/// Takes the others away, once no switch reorders them.
Task withdraw_reordered_sls(Writer& writer);

}  // namespace weft
