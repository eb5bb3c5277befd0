#include "plan/job_entries.hpp"

#include "plan/job_routes.hpp"

namespace weft {
namespace {

std::vector<JobRouteRecord::Entry> all_job_entries(const JobRouteRecords* records) {
    if (!records) return {};
    std::vector<JobRouteRecord::Entry> entries = records->leftovers;
    for (const JobRouteRecord& job : records->jobs) std::ranges::copy(job.entries, std::back_inserter(entries));
    std::ranges::sort(entries);
    return entries;
}

}  // namespace

std::shared_ptr<const JobRouteRecords> job_records_of(const Plan& plan) {
    return plan.job_routes ? plan.job_routes->records : nullptr;
}

const JobRouteRecords* job_routes_in_force(const PlanInput& input) {
    const Plan* previous = input.previous.get();
    if (previous && previous->basis.tables) return job_records_of(*previous).get();
    return input.record ? input.record->job_routes.get() : nullptr;
}

std::shared_ptr<const JobRouteRecords> job_routes_in_transit(const JobRouteRecords* before,
                                                             std::shared_ptr<const JobRouteRecords> after,
                                                             const std::set<Guid>* lagging) {
    using Entry = JobRouteRecord::Entry;
    if (before == after.get() || (lagging && lagging->empty())) return after;
    const auto as_held = [](const Entry& entry) { return std::tuple(entry.switch_guid, entry.lid, entry.port); };
    std::vector<Entry> leftovers;
    std::ranges::set_difference(all_job_entries(before), all_job_entries(after.get()), std::back_inserter(leftovers),
                                {}, as_held, as_held);
    if (lagging) std::erase_if(leftovers, [&](const Entry& entry) { return !lagging->contains(entry.switch_guid); });
    if (leftovers.empty()) return after;
    JobRouteRecords both = after ? *after : JobRouteRecords{};
    both.leftovers = std::move(leftovers);
    return std::make_shared<const JobRouteRecords>(std::move(both));
}

JobEntries::JobEntries(const JobRouteRecords* records) {
    for (const JobRouteRecord::Entry& entry : all_job_entries(records)) by_switch_[entry.switch_guid].push_back(entry);
}

routing::Row JobEntries::undone_in(Guid switch_guid, const routing::Row& held) const {
    const auto found = by_switch_.find(switch_guid);
    if (!held || found == by_switch_.end()) return held;
    Bytes row = *held;
    for (const JobRouteRecord::Entry& entry : found->second)
        if (entry.lid < row.size() && (*held)[entry.lid] == entry.port) row[entry.lid] = entry.engine_port;
    return std::make_shared<const Bytes>(std::move(row));
}

}  // namespace weft
