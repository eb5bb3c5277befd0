// Weft has no adaptive routing, which NVIDIA's manager uses by default.
#pragma once

#include "config/assignment.hpp"

namespace weft::config {

constexpr std::string_view kAdaptiveRoutingEnds =
    "taking over from NVIDIA's manager ends adaptive routing, which can halve the bisection bandwidth";

/// Puts the nearest static engine in the place of each of NVIDIA's.
void replace_adaptive_engines(std::vector<std::string>& engines, const Assignment& origin, Warnings& warnings);

/// Whether the settings name an adaptive engine, or are for NVIDIA's manager and do not switch adaptive routing off.
bool may_use_adaptive_routing(const Assignments& assignments, const ForeignLines& foreign_lines);

}  // namespace weft::config
