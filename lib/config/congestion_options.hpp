#pragma once

#include "config/option.hpp"

namespace weft::config {

/// The rows of the option table for congestion control.
std::vector<Option> congestion_options();

}  // namespace weft::config
