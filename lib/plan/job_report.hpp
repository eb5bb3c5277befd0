#pragma once

#include "events/event.hpp"
#include "plan/job_routes.hpp"

namespace weft {

/// Tells of the jobs that have got routes, other routes or a refusal. Both may be null.
void report_job_routes(EventSink& events, const JobRoutes* before, const JobRoutes* now);

}  // namespace weft
