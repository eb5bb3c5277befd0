// The cabling in the formats of other programs.
#pragma once

#include "reports/request.hpp"

namespace weft::control {

Json export_report(const Request& request);

/// For the topology/tree plugin.
std::string slurm_topology(const Fabric& fabric);

}  // namespace weft::control
