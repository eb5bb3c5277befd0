// The fabric against the cabling that it should have, for `diff` and `doctor`.
#pragma once

#include "reports/request.hpp"

namespace weft::control {

/// The lists "missing", "extra", "miscabled" and "slow".
Json cabling_differences(const Fabric& expected, const Fabric& actual);

}  // namespace weft::control
