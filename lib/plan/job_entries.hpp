// Telling the entries that were moved for jobs from the engine's, in the LFTs that switches hold.
#pragma once

#include "plan/make_plan.hpp"
#include "state/routing_jobs.hpp"

namespace weft {

/// May be null.
std::shared_ptr<const JobRouteRecords> job_records_of(const Plan& plan);
/// Those of the last plan or, before the first, of the last master. May be null.
const JobRouteRecords* job_routes_in_force(const PlanInput& input);

/// What to store while the switches change from `before` to `after`. All three may be null. If `lagging` is set, only
/// those switches have yet to change.
std::shared_ptr<const JobRouteRecords> job_routes_in_transit(const JobRouteRecords* before,
                                                             std::shared_ptr<const JobRouteRecords> after,
                                                             const std::set<Guid>* lagging = nullptr);

class JobEntries {
public:
    /// `records` may be null.
    explicit JobEntries(const JobRouteRecords* records);

    /// With the engine's port wherever `held` has a job's. A null row stays null.
    routing::Row undone_in(Guid switch_guid, const routing::Row& held) const;

private:
    std::map<Guid, std::vector<JobRouteRecord::Entry>> by_switch_;
};

}  // namespace weft
