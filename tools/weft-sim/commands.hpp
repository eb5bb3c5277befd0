// The commands that go to a running simulation.
#pragma once

#include "tools/weft-sim/options.hpp"

namespace weft::sim {

/// Sends the command, prints the answer and returns the exit status. `exec` does not return.
int send_command(const std::string& name, const Words& words);

}  // namespace weft::sim
