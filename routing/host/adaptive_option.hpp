#pragma once

#include "routing/host/router.hpp"

namespace weft::routing {

/// The option that is set while routes get groups. Switching that on or off is no reason to move any.
constexpr std::string_view kAdaptiveOption = "adaptive_routing";

inline bool is_adaptive(const RouterSettings& settings) {
    return std::ranges::any_of(settings.options, [](const Option& option) { return option.key == kAdaptiveOption; });
}

}  // namespace weft::routing
