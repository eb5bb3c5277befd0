#pragma once

#include "config/configuration.hpp"

namespace weft {

/// Prints what a takeover would write. It changes neither the fabric nor any file. Returns the exit status.
int dry_run(const config::CommandLine& command_line, config::Configuration configuration);

}  // namespace weft
