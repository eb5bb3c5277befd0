#pragma once

#include "model/fabric.hpp"

namespace weft {

/// Whether `held` shows what `sent` asked of this port, in the parts that every device must keep.
bool shows_values(const Fabric& fabric, PortRef port, SmpAttribute attribute, std::uint32_t modifier,
                  const Attribute& sent, const Attribute& held);

}  // namespace weft
