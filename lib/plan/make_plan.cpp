#include "plan/make_plan.hpp"

#include <cassert>

#include "model/link_health.hpp"
#include "plan/basis.hpp"
#include "plan/blind_ports.hpp"
#include "plan/capacity.hpp"
#include "plan/final_tables.hpp"
#include "plan/job_plan.hpp"
#include "plan/lid_assignment.hpp"
#include "plan/network_changes.hpp"
#include "plan/route_planner.hpp"
#include "plan/virtual_plan.hpp"

namespace weft {
namespace {

/// With all that is routed around: held and throttled links, held switches, and those whose tables are too small.
FrozenSwitches choose_frozen_switches(const Fabric& fabric, const PlanInput& input, Plan& plan) {
    Avoided avoided = input.held;
    for (NodeId node = 0; plan.settings->avoid_throttled_links && node < fabric.nodes.size(); ++node)
        for (const PortRef port : fabric.linked_ports(node))
            if (fabric.is_trunk(port) && is_throttled(fabric, port)) avoided.links.insert(fabric.place(port));
    std::set<Guid>& given_up = plan.basis.given_up;
    std::erase_if(given_up, [&](Guid node) { return !avoided.nodes.contains(node); });
    std::set<Guid> frozen = avoided.nodes;
    std::erase_if(frozen, [&](Guid node) { return given_up.contains(node) || plan.basis.drained.contains({node, 0}); });
    CapacityProblems capacity = find_capacity_problems(fabric, plan.lids, *plan.settings);
    for (const Guid guid : capacity.switches) {
        avoided.nodes.insert(guid);
        frozen.erase(guid);
    }
    plan.problems = std::move(capacity.problems);
    return {fabric, plan.lids, frozen, avoided};
}

/// Mends the routes among what was last routed, under the last settings. What is new may need the engine, and traffic
/// must not wait for one that is slow or has failed.
std::optional<Plan> repair_first(const Fabric& fabric, const PlanInput& input) {
    const Plan& previous = *input.previous;
    Plan plan{.settings = previous.settings,
              .sm_lid = previous.sm_lid,
              .avoids_any = true,
              .known_hosts = input.known_hosts,
              .held = input.held,
              .is_repair_only = true,
              .basis = inherited_basis(input)};
    LidMap routed;
    for (const weft_endpoint& port : previous.basis.tables->network->endpoints)
        routed[port.guid] = {port.lid, port.lid_count};
    for (const PortRef port : fabric.end_ports()) {
        const Guid guid = fabric[port].guid;
        const auto given = previous.lids.find(guid);
        // A running port that we do not know may have routes, which the repair would drop.
        if (given == previous.lids.end() && fabric.is_running(port)) return std::nullopt;
        if (given == previous.lids.end() || !routed.contains(guid)) continue;
        if (routed.at(guid) != given->second) return std::nullopt;
        plan.lids.insert(*given);
    }
    const FrozenSwitches frozen = choose_frozen_switches(fabric, input, plan);
    plan.problems = previous.problems;
    NoEvents no_events;
    RoutePlanner routes(fabric, input, plan, no_events);
    if (!routes.mend(frozen)) return std::nullopt;
    add_job_routes(plan, input, JobEffort::keep);
    if (!routes.fit_frozen_switches(frozen)) return std::nullopt;
    routes.keep_blind_routes();
    plan.virtual_ports = previous.virtual_ports;
    plan.lid_aliases = previous.lid_aliases;
    if (!finish_tables(plan, input)) return std::nullopt;
    return plan;
}

/// A plan that has other work leaves the search for better routes to the next.
JobEffort job_effort(const PlanInput& input) {
    const Plan* previous = input.previous.get();
    const bool owes_reroute = previous && previous->is_routed && previous->basis.must_reroute;
    if (input.reroutes || owes_reroute) return JobEffort::route_together;
    const bool has_time = previous && previous->is_routed && !input.delta.changes_devices() &&
                          input.delta.cables.empty() && input.drained == previous->basis.drained;
    return has_time || input.rebalances ? JobEffort::route : JobEffort::keep;
}

Plan plan_in_full(const Fabric& fabric, const PlanInput& input, EventSink& events) {
    const Plan* previous = input.previous.get();
    const LidMap none;
    const LidMap& in_force = previous && previous->is_routed ? previous->lids : none;
    Plan plan{.settings = input.settings,
              .known_hosts = input.known_hosts,
              .held = input.held,
              .basis = inherited_basis(input)};
    const VirtualInput guests = virtual_input(fabric, input);
    plan.lids = assign_lids(fabric, *input.remembered_lids, *input.settings, input.is_first_assignment,
                            lids_behind(fabric, blind_ports(fabric)), in_force, guests.lent);
    plan_virtual_ports(plan, guests, input);
    report_stranded_ports(plan, previous, events);
    plan.sm_lid = plan.lids[fabric[fabric.local].guid].first;
    plan.changes_vls = input.vls_in_force && input.vls_in_force != input.settings->max_op_vls;
    if (plan.basis.drained != input.drained) plan.basis.honoured_drains.reset();
    plan.basis.drained = input.drained;

    RoutePlanner routes(fabric, input, plan, events);
    if (previous) plan.job_routes = previous->job_routes;
    JobEffort effort = job_effort(input);
    // Each further turn has given up the jobs' routes, or some frozen switches.
    while (true) {
        const FrozenSwitches frozen = choose_frozen_switches(fabric, input, plan);
        if (!routes.route(frozen)) return plan;
        add_job_routes(plan, input, effort, frozen.guids());
        if (!routes.fit_frozen_switches(frozen)) continue;
        routes.keep_blind_routes();
        if (finish_tables(plan, input)) break;
        if (plan.job_routes && effort != JobEffort::suspend) {
            effort = JobEffort::suspend;
            continue;
        }
        events.emit(event::kRoutingFailed,
                    "switches that cannot be programmed are now left out with their hosts: their groups do not fit the "
                    "new routes");
        plan.basis.given_up.insert(input.held.nodes.begin(), input.held.nodes.end());
    }
    // A new policy moves no route, so this is also due where nothing was routed.
    note_refused_sls(plan, events);
    return plan;
}

bool brings_more_than_losses(const Delta& delta) {
    return delta.is_plan_stale || std::ranges::any_of(delta.cables, &CableChange::up);
}

}  // namespace

Plan make_plan(const PlanInput& input, EventSink& events) {
    assert(input.fabric->local && input.settings->partitions);
    const Plan* previous = input.previous.get();
    if (previous && needs_repair(*previous, input.delta) && brings_more_than_losses(input.delta)) {
        std::optional<Plan> plan = repair_first(*input.fabric, input);
        if (plan) return std::move(*plan);
    }
    Plan plan = plan_in_full(*input.fabric, input, events);
    for (const Problem& problem : plan.problems)
        if (!previous || std::ranges::count(previous->problems, problem) == 0)
            events.emit(event::kCapacityExceeded, "{}", problem.text);
    return plan;
}

bool needs_repair(const Plan& plan, const Delta& delta) {
    const auto& tables = plan.basis.tables;
    return tables && std::ranges::any_of(delta.cables, [&](const CableChange& cable) {
               return !cable.up && cable.is_trunk && is_in(*tables->network, cable.place);
           });
}

}  // namespace weft
