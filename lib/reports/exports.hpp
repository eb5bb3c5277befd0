// The cabling and the partitions in the formats of other programs.
#pragma once

#include "reports/request.hpp"

namespace weft::control {

Json export_report(const Request& request);

/// For the topology/tree plugin.
std::string slurm_topology(const Fabric& fabric);
/// For OpenSM and for Weft. `snapshot` gives the members' names, for comments.
std::string partitions_conf(const Settings& settings, const Snapshot& snapshot);

}  // namespace weft::control
