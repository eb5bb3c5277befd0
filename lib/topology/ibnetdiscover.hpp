// The text format that ibnetdiscover prints and ibsim reads.
#pragma once

#include "base/text.hpp"
#include "fabric/fabric.hpp"

namespace weft {

/// Throws an Error with file, line and cause.
Fabric read_ibnetdiscover(const TextFile& file);

/// The manager's node comes first, where ibsim attaches its clients. Quotes and unprintable bytes in
/// descriptions become `?`.
std::string to_ibnetdiscover(const Fabric& fabric);

}  // namespace weft
