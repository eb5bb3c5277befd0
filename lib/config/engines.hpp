#pragma once

#include "config/assignment.hpp"

namespace weft::config {

/// Completes `settings.routing`: the default engines, where to find them, and the files that their options name.
/// `running` is null but on a reload.
void complete_routing(Settings& settings, const Assignments& assignments, const Settings* running, Warnings& warnings);

}  // namespace weft::config
