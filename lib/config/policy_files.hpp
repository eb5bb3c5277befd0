#pragma once

#include "config/assignment.hpp"

namespace weft::config {

/// Reads the partitions, the QoS policy and the prefix routes into `settings`. `running` is null at a start.
void complete_policy(Settings& settings, const Assignments& assignments, const Settings* running, Warnings& warnings);

}  // namespace weft::config
