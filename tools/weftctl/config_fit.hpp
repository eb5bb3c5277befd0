#pragma once

#include "config/settings.hpp"
#include "model/fabric.hpp"

namespace weft::ctl {

/// Where the settings, which must have partitions, do not fit this fabric: one sentence each.
std::vector<std::string> mismatches(const Fabric& fabric, const Settings& settings);

}  // namespace weft::ctl
