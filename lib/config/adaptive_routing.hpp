// NVIDIA's manager uses adaptive routing by default, and Weft only with `adaptive_routing`.
#pragma once

#include "config/assignment.hpp"

namespace weft::config {

constexpr std::string_view kAdaptiveRoutingEnds =
    "without adaptive_routing, taking over from NVIDIA's manager ends adaptive routing, which can halve the bisection "
    "bandwidth";

/// Puts the nearest engine of ours in the place of each of NVIDIA's. With `adaptive_routing`, its routes get groups.
void replace_adaptive_engines(Settings& settings, const Assignment& origin, Warnings& warnings);

/// Whether the settings are for NVIDIA's manager and its adaptive routing, which Weft would end.
bool may_use_adaptive_routing(const Settings& settings, const Assignments& assignments,
                              const ForeignLines& foreign_lines);

}  // namespace weft::config
