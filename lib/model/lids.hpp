#pragma once

#include <unordered_map>

#include "mad/attribute.hpp"

namespace weft {

struct LidRange {
    /// 0: the port has none.
    Lid first = 0;
    std::uint16_t count = 1;
    bool operator==(const LidRange&) const = default;
};

/// By port GUID.
using LidMap = std::unordered_map<Guid, LidRange>;

}  // namespace weft
