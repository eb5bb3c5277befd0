// The jobs, and what each has met.
#pragma once

#include "reports/request.hpp"

namespace weft::control {

Json jobs_report(const Request& request);
Json job_report(const Request& request);

/// The running jobs whose traffic can take a link, or for port 0 a switch.
Json jobs_over(const Status& status, PortRef port);
/// Null unless the last plan was made for this job.
Json job_routes_report(const Status& status, const policy::Job& job);

}  // namespace weft::control
