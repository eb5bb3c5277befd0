#pragma once

#include "access/context.hpp"
#include "base/task.hpp"
#include "plan/frozen_switches.hpp"
#include "plan/takeover.hpp"
#include "state/lid_memory.hpp"
#include "state/routing_memory.hpp"

namespace weft {

/// Makes the plan for the model, with the routing done off the loop.
class Planner {
public:
    Planner(SweepContext& context, Store& store, Guid local_port)
        : context_(context), lid_memory_(store, context.events), routing_memory_(store, context.events, local_port) {}

    void use(std::shared_ptr<const routing::Router> router);
    /// Links, and by port 0 whole switches, that are to carry no routes.
    void drain(std::set<Place> places);
    void demand_fresh_routing() { must_reroute_ = true; }
    /// We are no longer the one who programs the fabric.
    void forget();
    /// While another manager is in charge: notes the fabric and its LIDs, for the day that we take over.
    void watch();
    Task update(std::shared_ptr<const KnownHosts> known_hosts);
    /// The same with much less work, if the last plan is on the wire and nothing has changed but that these cables
    /// between switches are gone.
    Task drop_cables(std::vector<Place> cables, std::shared_ptr<const KnownHosts> known_hosts);
    /// The plan is on the wire.
    void store();

    /// Nothing if no engine could route the fabric as it is.
    const std::optional<Plan>& plan() const { return plan_; }
    /// While there is no plan: one for the ports alone, with the tables that the switches hold. Nothing if the SLs
    /// that go with those are not known.
    const std::optional<Plan>& standstill() const { return standstill_; }
    const std::optional<Plan>& plan_or_standstill() const { return plan_ ? plan_ : standstill_; }
    /// The last update produced new tables.
    bool rerouted() const { return rerouted_; }
    const std::vector<routing::PassedOver>& passed_over() const { return passed_over_; }
    std::vector<std::string> problems() const;

private:
    using NetworkPtr = std::shared_ptr<const routing::Network>;
    using Job = std::function<Takeover::Result()>;

    NetworkPtr standing_compromise(const Plan& plan) const;
    Task fit_frozen_switches(FrozenSwitches frozen, Plan& plan);
    /// By switch, null for an idle one.
    std::vector<routing::Row> held_rows(const routing::Network& network) const;
    Task keep_blind_routes(std::vector<PortRef> exits, std::vector<Lid> lids, Plan& plan);
    Task stand_still(NetworkPtr network, Plan plan);
    Task follow(NetworkPtr network, const Plan& plan, bool& succeeded);
    Task route(NetworkPtr network, const Plan& plan);
    Task run_job(Job job, std::shared_ptr<Takeover::Result> result);
    Job routing_job(const NetworkPtr& network, bool afresh);
    void compare_with_fresh_routing();
    void measure_routes();
    void report_misfits(const std::vector<std::string>& problems);
    void report(const routing::Outcome& outcome, const routing::Tables* previous);
    bool gains_running_switch(const routing::Network& before, const routing::Network& after) const;

    SweepContext& context_;
    LidMemory lid_memory_;
    RoutingMemory routing_memory_;
    std::shared_ptr<const routing::Router> router_;
    std::shared_ptr<const routing::Tables> tables_;
    /// While another manager was in charge.
    NetworkPtr last_seen_;
    NetworkPtr fullest_seen_;
    std::optional<Plan> plan_;
    std::optional<Plan> standstill_;
    /// The plan has routes that `tables_` lack.
    bool keeps_blind_routes_ = false;
    std::set<Place> drained_;
    /// What the plan avoids for other reasons than a drain.
    Avoided undrained_;
    /// The drains that the tables honour, if others had to give way.
    std::optional<std::set<Place>> compromise_;
    bool is_first_ = true;
    bool must_reroute_ = false;
    /// A new routing did not fit the frozen switches, and the old routes were kept.
    bool reroutes_after_thaw_ = false;
    bool rerouted_ = false;
    bool wants_comparison_ = false;
    /// The routes are another manager's, or mended from those.
    bool is_foreign_ = false;
    /// Of the router that the tables go back to.
    std::uint64_t fingerprint_ = 0;
    /// As last reported.
    std::uint16_t refused_sls_ = 0;
    std::vector<routing::PassedOver> passed_over_;
    std::vector<std::string> misfits_;
    /// Frozen switches whose tables no longer fit the rest.
    std::set<Guid> given_up_;
    /// `max_op_vls` when we became master, or last changed it.
    std::optional<unsigned> vls_in_force_;
    /// Filled in later, if a fresh routing would clearly beat the adopted one.
    std::shared_ptr<std::string> advice_;
    /// Filled in later, if routes are too long for a path.
    std::shared_ptr<std::string> long_routes_;
    Timer measurement_{context_.scheduler};
};

}  // namespace weft
