#pragma once

#include "manager/role.hpp"
#include "manager/route_advice.hpp"
#include "plan/make_plan.hpp"

namespace weft {

/// What the state and the policy give to any plan. It is all that the first needs.
PlanInput first_plan_input(const Services& services, std::shared_ptr<const Fabric> fabric);

/// Runs `make_plan` off the loop, and keeps the last plan.
///
/// A plan that can wait gives way to a repair. While it is being made, the switches that send traps are asked whether
/// they have lost a cable that carries routes.
class Planner {
public:
    Planner(const Services& services, Sightings& sightings)
        : services_(services),
          sightings_(sightings),
          advice_(services.context.scheduler, services.context.events,
                  [this] {
                      services_.queue.request({Reason::rebalance, Reason::replan});
                  }),
          wakeup_(services.context.scheduler) {}

    /// `fabric` is the model, or a copy that `delta` brings up to date. False if it has given way, and the last plan
    /// stands.
    TaskFor<bool> update(std::shared_ptr<const Fabric> fabric, Delta delta);
    void demand_fresh_routing() { reroutes_ = true; }
    void demand_rebalancing() { rebalances_ = true; }
    /// A sweep has been asked to read these devices.
    void note_request(const Scope& scope);
    /// Programming has been tried with the last plan, which is routed.
    void note_programmed();

    /// Null before the first.
    const Plan* plan() const { return plan_.get(); }
    /// Null also if no engine could route the fabric as it is.
    const Plan* routed_plan() const { return plan_ && plan_->is_routed ? plan_.get() : nullptr; }
    /// The name of an engine that was passed over because it hangs, or empty.
    std::string hung_engine() const;
    std::vector<std::string> problems() const;

private:
    class Job;

    PlanInput gather(std::shared_ptr<const Fabric> fabric, Delta delta) const;
    TaskFor<bool> await_unless_repair_is_due(const Job& job);

    const Services& services_;
    Sightings& sightings_;
    std::shared_ptr<const Plan> plan_;
    /// What was last stored and measured goes back to these.
    std::weak_ptr<const routing::Tables> programmed_;
    /// `max_op_vls` at our first plan, or when we last changed it.
    std::optional<unsigned> vls_in_force_;
    bool reroutes_ = false;
    bool rebalances_ = false;
    bool has_programmed_ = false;
    /// Only a certain loss interrupts the next plan, so that false alarms cannot put it off for ever.
    bool has_given_way_ = false;
    /// Requested since the cables were last checked.
    Scope unchecked_;
    RouteAdvice advice_;
    Wakeup wakeup_;
};

}  // namespace weft
