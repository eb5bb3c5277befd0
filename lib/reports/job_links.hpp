// The links that a job's traffic can take: its hosts' own, and those of the routes between them, rail by rail.
#pragma once

#include "model/snapshot.hpp"
#include "policy/jobs.hpp"

namespace weft::control {

/// Each cable once, by the lower of its ports, in order. It follows every LID of a port, and every choice of an
/// adaptive switch. The work grows with the job, and not with the fabric.
std::vector<PortRef> job_links(const Snapshot& snapshot, const policy::Job& job);

}  // namespace weft::control
