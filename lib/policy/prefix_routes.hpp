#pragma once

#include <optional>

#include "mad/attribute.hpp"

namespace weft::policy {

/// Which router leads to another subnet. Nothing stands for `*`, and the first route that matches wins.
struct PrefixRoute {
    std::optional<std::uint64_t> prefix;
    std::optional<Guid> router;
    bool operator==(const PrefixRoute&) const = default;
};

}  // namespace weft::policy
