// The one planner. The daemon, `weftctl route`, `what-if` and `check-config` all call it, so they cannot disagree.
// The daemon first tries repair_plan.hpp and host_plan.hpp, which come to the same tables without reading every port.
#pragma once

#include "events/event.hpp"
#include "model/delta.hpp"
#include "plan/frozen_switches.hpp"
#include "plan/plan.hpp"
#include "state/routing_record.hpp"

namespace weft {

namespace policy {
struct Jobs;
}

/// The networks that a manager saw while another was in charge. Each may be null.
struct Sightings {
    std::shared_ptr<const routing::Network> last;
    /// The one with the most links.
    std::shared_ptr<const routing::Network> fullest;
};

/// It owns or shares all that it names, so planning can run off the loop.
struct PlanInput {
    /// Only `make_plan` needs it.
    std::shared_ptr<const Fabric> fabric;
    /// The short ways need this in its place. Null without adaptive routing.
    std::shared_ptr<const AdaptiveInput> adaptive;
    /// With their partitions.
    std::shared_ptr<const Settings> settings;
    std::shared_ptr<const routing::Router> router;
    /// Null for the first plan of a master.
    std::shared_ptr<const Plan> previous;
    /// Since `previous`.
    Delta delta;
    /// Links, and by port 0 whole switches, that operators want to carry no routes.
    std::set<Place> drained;
    /// What is routed around for its faults.
    Avoided held;
    /// By node GUID, the ports in the MFTs of frozen switches. One that is missing may send multicast anywhere.
    FrozenMasks frozen_masks;
    /// Drops the routes that were mended or adopted.
    bool reroutes = false;
    /// Relieves the worst links, if they are still much worse than a fresh routing's.
    bool rebalances = false;
    /// For that, if one is at hand.
    std::shared_ptr<const routing::Tables> fresh_routing;
    /// Lets `reassign_lids` and `honor_guid2lid_file` take effect.
    bool is_first_assignment = false;
    /// `max_op_vls` as the running links have it, if that is known.
    std::optional<unsigned> vls_in_force;
    std::shared_ptr<const LidMap> remembered_lids = std::make_shared<const LidMap>();
    std::shared_ptr<const KnownHosts> known_hosts = std::make_shared<const KnownHosts>();
    /// For a first plan: what the last run stored, or null.
    std::shared_ptr<const RoutingRecord> record;
    /// The LFTs that go with `record`, by node GUID, or null. They only tell whose routing the switches hold.
    std::shared_ptr<const std::map<Guid, LftRow>> copied_lfts;
    /// May be null.
    std::shared_ptr<const policy::Jobs> jobs;
    Sightings sightings;
    /// Planning then ends with routing::Cancelled.
    std::stop_token stop;
};

/// If the result `is_repair_only`, program it and plan again. `events` gets what an operator should know.
Plan make_plan(const PlanInput& input, EventSink& events);

/// Whether the routes cross a cable that has gone down. One that has come back carries nothing until it is programmed.
bool needs_repair(const Plan& plan, const Delta& delta);

}  // namespace weft
