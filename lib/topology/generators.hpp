#pragma once

#include "model/fabric.hpp"

namespace weft {

/// The fabric for `NAME` or `NAME:key=value,...`, or nothing if no generator has that name.
std::optional<Fabric> generate_topology(std::string_view source);

/// For messages and help.
std::vector<std::string> generator_names();

}  // namespace weft
