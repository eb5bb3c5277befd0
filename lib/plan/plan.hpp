// What the devices should hold. Nothing in this folder does I/O; `make_plan` is the way in.
#pragma once

#include "config/settings.hpp"
#include "events/problem.hpp"
#include "model/known_hosts.hpp"
#include "plan/network_builder.hpp"

namespace weft {

struct AdaptiveInput;
struct JobRoutes;
struct VirtualPlan;

/// What one plan leaves for the next to go on from.
struct RoutingBasis {
    /// The last that could be routed, without the rows of frozen switches and the routes behind silent ones.
    std::shared_ptr<const routing::Tables> tables;
    /// It has made or adopted `tables`.
    std::shared_ptr<const routing::Router> router;
    std::vector<routing::PassedOver> passed_over;
    std::chrono::duration<double> routing_time{};
    /// The routes are another manager's, or mended from those.
    bool is_foreign = false;
    /// A fresh routing has been asked for, and not been made yet.
    bool must_reroute = false;
    /// A new routing did not fit the frozen switches, and the old routes were kept.
    bool reroutes_after_thaw = false;
    /// Some LFT leads into a silent device.
    bool has_blind_routes = false;
    std::set<Place> drained;
    /// Those of `drained` that the tables honour, if the engine could not do without others.
    std::optional<std::set<Place>> honoured_drains;
    /// Frozen switches whose tables no longer fit the rest.
    std::set<Guid> given_up;
    /// A bit for each SL that the policy asks for in vain.
    std::uint16_t refused_sls = 0;
};

struct Plan {
    std::shared_ptr<const Settings> settings;
    LidMap lids;
    /// Unless `is_routed`, the tables that the switches hold, or null if the SLs that go with those are not known.
    std::shared_ptr<const routing::Tables> tables;
    /// What `finish_tables` made those from: the static routes, which include the jobs', and the same with groups.
    std::shared_ptr<const routing::Tables> static_tables;
    std::shared_ptr<const routing::Tables> spread_tables;
    /// Null if no job asks for routes.
    std::shared_ptr<const JobRoutes> job_routes;
    /// What the groups were made for, or null.
    std::shared_ptr<const AdaptiveInput> adaptive;
    /// What virtual ports are to hold, or null.
    std::shared_ptr<const VirtualPlan> virtual_ports;
    /// Their own LIDs, each with that of its physical port.
    routing::LidAliases lid_aliases;
    Lid sm_lid = 0;
    /// Some link or switch of the model is not in the routed network.
    bool avoids_any = false;
    /// A reload has changed `max_op_vls`, so running links are to follow it.
    bool changes_vls = false;
    /// It differs from the last plan in forwarding tables alone.
    bool moves_only_routes = false;
    /// If set, the ports of all other nodes are to hold what they did under the last plan. By node GUID.
    std::optional<std::set<Guid>> changed_nodes;
    std::shared_ptr<const KnownHosts> known_hosts;
    /// What was routed around for its faults.
    Avoided held;

    /// Otherwise no engine could route the fabric as it is, and only the ports are to be programmed.
    bool is_routed = false;
    /// The tables are not those of the last plan.
    bool has_new_tables = false;
    /// They go back to earlier ones, and only routes that were broken or missing have changed.
    bool is_mended = false;
    /// It repairs what was lost, and leaves all else that is new to the next plan.
    bool is_repair_only = false;
    /// Where the fabric and the settings do not fit together.
    std::vector<Problem> problems;
    RoutingBasis basis;

    /// WEFT_NONE for a switch that is left out.
    std::uint32_t number_of(const Node& node) const { return switch_number(*tables->network, node.guid); }
    /// Those whose ports may need a Set.
    std::vector<NodeId> nodes_to_set(const Fabric& fabric) const;
};

}  // namespace weft
