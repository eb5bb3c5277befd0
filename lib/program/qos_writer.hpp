#pragma once

#include "base/task.hpp"
#include "program/writer.hpp"

namespace weft {

/// Writes the SL2VL maps and VL arbitration tables that differ from what was last written.
Task write_qos(Writer& writer);

}  // namespace weft
