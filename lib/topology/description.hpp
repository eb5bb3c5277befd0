#pragma once

#include "base/text.hpp"
#include "model/fabric.hpp"

namespace weft {

/// Reads the YAML format of docs/topologies.md. Throws an Error with file, line and cause.
Fabric read_description(const TextFile& file);

}  // namespace weft
