// The routes of jobs, as a layer on the engine's. Engines, repairs and rebalancing see only the tables of the basis,
// so a job's end gives exactly those back.
#pragma once

#include "plan/job_routes.hpp"
#include "plan/make_plan.hpp"

namespace weft {

enum class JobEffort {
    /// For a plan that traffic waits for: jobs keep the routes that still fit, and a new job is left to the next plan.
    keep,
    route,
    /// For `weftctl reroute`: older rings give way too, so all are routed as one.
    route_together,
    /// All have the engine's routes, since theirs do not fit frozen switches.
    suspend,
};

/// Sets `plan.tables` to those of its basis with the jobs' routes, and `plan.job_routes`. `frozen` are the switches
/// that stay in the routing although they cannot be programmed.
void add_job_routes(Plan& plan, const PlanInput& input, JobEffort effort, const std::set<Guid>& frozen = {});

/// Whether jobs have started or ended since the plan, or it has left some to the next.
bool are_job_routes_due(const Plan& plan, const policy::Jobs* jobs);

/// The short way for when only that is so. The last plan must be on the wire in full. Nothing if it takes the model.
std::optional<Plan> plan_for_jobs(const PlanInput& input);

}  // namespace weft
