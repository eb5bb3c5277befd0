#include "plan/job_report.hpp"

#include "base/text.hpp"

namespace weft {
namespace {

void report_job_outcome(EventSink& events, const JobRoutes::Outcome& outcome) {
    const std::string id = quote(outcome.job->id);
    if (!outcome.refusal.empty())
        events.emit(event::kJob, "job {} keeps the engine's routes: {}", id, outcome.refusal);
    else if (outcome.job->route == policy::JobRoute::ring)
        events.emit(event::kJob,
                    "job {} has {} routes of its own: {} flows of its ring collide, and {} would if no job had any", id,
                    outcome.moved, outcome.collisions, outcome.collisions_before);
    else
        events.emit(event::kJob, "job {} has {} routes of its own: its worst link has {} pairs, and would have {}", id,
                    outcome.moved, outcome.worst_link, outcome.worst_link_before);
}

}  // namespace

void report_job_routes(EventSink& events, const JobRoutes* before, const JobRoutes* now) {
    // What a repair has kept is about to be improved.
    if (!now || now->is_due) return;
    std::map<policy::JobPtr, const JobRoutes::Outcome*> earlier;
    if (before)
        for (const JobRoutes::Outcome& outcome : before->outcomes) earlier[outcome.job] = &outcome;
    for (const JobRoutes::Outcome& outcome : now->outcomes) {
        const JobRoutes::Outcome* was = earlier[outcome.job];
        if (!was || was->moved != outcome.moved || was->refusal != outcome.refusal) report_job_outcome(events, outcome);
    }
}

}  // namespace weft
