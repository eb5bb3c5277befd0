#pragma once

#include "tools/weft-sim/options.hpp"

namespace weft::sim {

/// The exit status of `run` and `serve` when they fail themselves, as for env and timeout.
constexpr int kOwnFailure = 125;

/// `weft-sim run` and `weft-sim serve`, given the words after their name. Returns the exit status.
int simulate(const std::string& name, const Words& words);

}  // namespace weft::sim
