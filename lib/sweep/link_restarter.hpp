#pragma once

#include "base/task.hpp"
#include "sweep/writer.hpp"

namespace weft {

/// MTU and VLs cannot change under traffic. This takes the running links down whose values must change, so that they
/// come back in Init. `taken_down` receives the end of each that is nearer to us.
Task restart_links(Writer& writer, std::vector<PortRef>& taken_down);

}  // namespace weft
