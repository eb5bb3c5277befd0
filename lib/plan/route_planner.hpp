#pragma once

#include "plan/frozen_switches.hpp"
#include "plan/make_plan.hpp"
#include "plan/takeover.hpp"

namespace weft {

/// The steps by which `make_plan` gives a plan its tables. The plan has its settings, its LIDs and the last basis.
class RoutePlanner {
public:
    RoutePlanner(const Fabric& fabric, const PlanInput& input, Plan& plan, EventSink& events);

    /// Keeps, mends or makes the routes. False if no engine can, and the plan then has the tables in force.
    bool route(const FrozenSwitches& frozen);
    /// Leaves out all that the last network lacked, and asks no engine. False if that fails or would cut a host off.
    bool mend(const FrozenSwitches& frozen);
    /// False if their tables do not fit, and they have been given up.
    bool fit_frozen_switches(const FrozenSwitches& frozen);
    /// Hosts may be running behind a device that has never answered us, and the switches know their LIDs.
    void keep_blind_routes();

private:
    using NetworkPtr = std::shared_ptr<const routing::Network>;

    NetworkPtr network_without(const Avoided& avoided) const;
    NetworkPtr network_to_route(const Avoided& avoided) const;
    bool renew_tables(const NetworkPtr& network, const Avoided& avoided);
    Takeover::Result run_router(const NetworkPtr& network);
    void rebalance();
    void drop_drains(Takeover::Result& result, const Avoided& avoided);
    /// `last` is null for a first plan.
    void report(const Takeover::Result& result, const routing::Tables* last);
    void keep_tables_in_force(const NetworkPtr& network);
    /// By switch, null for an idle one.
    std::vector<routing::Row> held_rows(const routing::Network& network) const;
    /// The same without the routes of jobs.
    std::vector<routing::Row> held_engine_rows(const routing::Network& network) const;

    const Fabric& fabric_;
    const PlanInput& input_;
    Plan& plan_;
    RoutingBasis& basis_;
    EventSink& events_;
    std::shared_ptr<const routing::Router> router_;
};

}  // namespace weft
