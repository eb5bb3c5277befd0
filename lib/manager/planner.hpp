#pragma once

#include "manager/role.hpp"
#include "manager/route_advice.hpp"
#include "plan/make_plan.hpp"

namespace weft {

/// What the state and the policy give to any plan. It is all that the first needs.
PlanInput first_plan_input(const Services& services, std::shared_ptr<const Fabric> fabric);

/// Makes plans off the loop, and keeps the last plan.
///
/// A plan that can wait gives way to a repair. While it is being made, the switches that send traps are asked whether
/// they have lost a cable that carries routes.
class Planner {
public:
    Planner(const Services& services, Sightings& sightings)
        : services_(services),
          sightings_(sightings),
          advice_(services.context.scheduler, services.context.events,
                  [this](std::shared_ptr<const routing::Tables> fresh) {
                      fresh_routing_ = std::move(fresh);
                      services_.queue.request({Reason::rebalance});
                  }),
          wakeup_(services.context.scheduler) {}

    /// A plan may give way, and a short way may not lead there. The last plan then stands.
    enum class Result { planned, gave_way, needs_more };

    /// These four are the short ways, for when the last plan is on the wire in full.
    TaskFor<Result> follow_lost_cables(const Delta& delta);
    TaskFor<Result> follow_hosts(const Delta& delta);
    TaskFor<Result> follow_virtual_ports(const Delta& delta);
    TaskFor<Result> follow_jobs();
    /// `fabric` is a copy of the model.
    TaskFor<Result> update(std::shared_ptr<const Fabric> fabric, const Delta& delta);
    void demand_fresh_routing() { reroutes_ = true; }
    void demand_rebalancing() { rebalances_ = true; }
    /// A sweep has been asked to read these devices.
    void note_request(const Scope& scope);
    /// Programming has been tried with the last plan, which is routed.
    void note_programmed(bool is_complete);

    /// Null before the first.
    const Plan* plan() const { return plan_.get(); }
    /// Null also if no engine could route the fabric as it is.
    const Plan* routed_plan() const { return plan_ && plan_->is_routed ? plan_.get() : nullptr; }
    /// Whether a routed plan lags behind the jobs that ask for routes.
    bool owes_job_routes() const;
    /// The name of an engine that was passed over because it hangs, or empty.
    std::string hung_engine() const;
    std::vector<Problem> problems() const;

private:
    class Job;
    using Way = std::function<std::optional<Plan>(const PlanInput&, EventSink&)>;

    PlanInput gather(std::shared_ptr<const Fabric> fabric, Delta delta) const;
    TaskFor<Result> run(PlanInput input, Way way);
    void note_virtual_ports();
    void note_job_routes();
    TaskFor<bool> await_unless_repair_is_due(const Job& job);

    const Services& services_;
    Sightings& sightings_;
    std::shared_ptr<const Plan> plan_;
    /// Freeing it can wait until the tables are written.
    std::shared_ptr<const Plan> replaced_;
    /// What was last stored and measured goes back to these.
    std::weak_ptr<const routing::Tables> programmed_;
    /// `max_op_vls` at our first plan, or when we last changed it.
    std::optional<unsigned> vls_in_force_;
    bool reroutes_ = false;
    bool rebalances_ = false;
    /// What has shown that rebalancing is due.
    std::shared_ptr<const routing::Tables> fresh_routing_;
    bool has_programmed_ = false;
    /// Only a certain loss interrupts the next plan, so that false alarms cannot put it off for ever.
    bool has_given_way_ = false;
    /// Requested since the cables were last checked.
    Scope unchecked_;
    RouteAdvice advice_;
    Wakeup wakeup_;
};

}  // namespace weft
