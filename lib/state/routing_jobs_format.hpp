#pragma once

#include "state/formats.hpp"
#include "state/routing_jobs.hpp"

namespace weft {

/// Throws if the record is damaged.
JobRouteRecords parse_job_routes(const nlohmann::json& json);
StoredJson json_of(const JobRouteRecords& records);

}  // namespace weft
