#pragma once

#include "base/task.hpp"
#include "program/writer.hpp"

namespace weft {

/// MTU and VLs cannot change under traffic. This takes the running links down whose values must change, so that they
/// come back in Init. Other VLs than `max_op_vls` asks for are left alone, unless a reload has just changed that or the
/// routing needs more. A port in Init that has refused its values gets them together with Down. `taken_down` receives
/// the ports that were told to go Down.
Task restart_links(Writer& writer, std::vector<PortRef>& taken_down);

/// Looks at the fabric, writing nothing, until it has as many links as the model has now or none has come for a long
/// time.
Task await_training(SweepContext context);

}  // namespace weft
