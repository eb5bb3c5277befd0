#pragma once

#include "config/command_line.hpp"

namespace weft {

/// Runs the manager until it is told to stop, and returns the exit status. Throws an Error if it cannot start.
int run_daemon(const config::CommandLine& command_line);

}  // namespace weft
