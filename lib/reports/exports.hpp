// The cabling and the partitions in the formats of other programs.
#pragma once

#include "reports/request.hpp"

namespace weft::control {

Json export_report(const Request& request);

/// topology.conf or topology.yaml, by the request's "yaml", "block" and "block_size".
std::string slurm_topology(const Request& request);
/// For OpenSM and for Weft. `snapshot` gives the members' names, for comments.
std::string partitions_conf(const Settings& settings, const Snapshot& snapshot);

}  // namespace weft::control
