#include "plan/host_plan.hpp"

#include "plan/basis.hpp"
#include "plan/blind_ports.hpp"
#include "plan/capacity.hpp"
#include "plan/final_tables.hpp"
#include "plan/job_plan.hpp"
#include "plan/lid_assignment.hpp"
#include "plan/network_changes.hpp"
#include "plan/routing_report.hpp"
#include "plan/virtual_plan.hpp"

namespace weft {
namespace {

/// Whether the last plan was an ordinary one, and nothing but the model has changed since.
bool has_same_terms(const PlanInput& input) {
    const Plan& previous = *input.previous;
    const RoutingBasis basis = inherited_basis(input);
    const bool is_ordinary = previous.problems.empty() && previous.held.nodes.empty() && !basis.honoured_drains &&
                             !basis.has_blind_routes && !basis.reroutes_after_thaw && !basis.must_reroute;
    return is_ordinary && !input.delta.is_plan_stale && input.settings == previous.settings &&
           input.drained == basis.drained && input.held == previous.held;
}

/// By GUID, the switches that the Delta names, and the neighbours of the hosts that it names.
std::set<Guid> switches_with_news(const Fabric& fabric, const Delta& delta) {
    std::set<Guid> named;
    for (const std::set<Guid>* nodes : {&delta.added, &delta.changed, &delta.ports_down})
        named.insert(nodes->begin(), nodes->end());
    for (const CableChange& cable : delta.cables) named.insert({cable.place.first, cable.far_node});
    std::set<Guid> switches;
    for (const Guid guid : named) {
        const NodeId node = fabric.find(guid);
        if (node == kNoNode) continue;
        if (fabric[node].is_switch())
            switches.insert(guid);
        else
            for (const PortRef port : fabric.linked_ports(node)) switches.insert(fabric[fabric[port].peer.node].guid);
    }
    return switches;
}

/// Whether the node is a switch of the network, whose routed links run as they did, and has no blind port.
bool is_as_routed(const Fabric& fabric, NodeId node, const routing::Network& network) {
    const std::uint32_t number = switch_number(network, fabric[node].guid);
    if (number == WEFT_NONE || !blind_ports(fabric, {node}).empty()) return false;
    const weft_switch& entry = network.switches[number];
    const auto is_as_before = [&](const weft_link& link) {
        const PortRef port{node, link.port};
        return fabric.is_trunk(port) && fabric[port].state() == PortState::active &&
               std::min(fabric.rate(port).mbps(), fabric.rate(fabric[port].peer).mbps()) == link.mbps;
    };
    return std::ranges::all_of(std::span(network.links).subspan(entry.first_link, entry.link_count), is_as_before);
}

/// Nothing if one is left without.
std::optional<LidMap> renew_lids(const Fabric& fabric, const PlanInput& input, const std::set<Guid>& switches,
                                 const LentLids& lent) {
    const Plan& previous = *input.previous;
    const routing::Network& network = *previous.basis.tables->network;
    LidMap settled = previous.lids;
    std::vector<PortRef> ports;
    for (const Guid guid : switches) {
        const weft_switch& entry = network.switches[switch_number(network, guid)];
        for (const auto& endpoint : std::span(network.endpoints).subspan(entry.first_endpoint, entry.endpoint_count))
            settled.erase(endpoint.guid);
        const NodeId node = fabric.find(guid);
        ports.push_back({node, 0});
        for (const PortRef port : fabric.linked_ports(node))
            if (!fabric.is_trunk(port)) ports.push_back(fabric[port].peer);
    }
    LidMap lids =
        add_lids(fabric, ports, std::move(settled), *input.remembered_lids, *input.settings, previous.lids, lent);
    if (!std::ranges::all_of(ports, [&](PortRef port) { return lids.contains(fabric[port].guid); }))
        return std::nullopt;
    return lids;
}

}  // namespace

std::optional<HostChanges> find_host_changes(const Fabric& fabric, const PlanInput& input) {
    const Plan& previous = *input.previous;
    const routing::Network& network = *previous.basis.tables->network;
    const Delta& delta = input.delta;
    if (!has_same_terms(input) || delta.is_first_look || !delta.reset.empty()) return std::nullopt;
    if (std::ranges::any_of(delta.cables, &CableChange::is_trunk)) return std::nullopt;
    if (std::ranges::any_of(delta.removed, [&](Guid node) { return is_in(network, {node, 0}); })) return std::nullopt;
    const std::set<Guid> switches = switches_with_news(fabric, delta);
    if (!std::ranges::all_of(switches, [&](Guid guid) { return is_as_routed(fabric, fabric.find(guid), network); }))
        return std::nullopt;
    VirtualInput guests = virtual_input(fabric, input);
    std::optional<LidMap> lids = renew_lids(fabric, input, switches, guests.lent);
    if (!lids || (*lids)[fabric[fabric.local].guid].first != previous.sm_lid) return std::nullopt;

    HostChanges changes{std::move(*lids), nullptr, switches, std::move(guests)};
    changes.network = with_current_hosts(network, fabric, switches, changes.lids, input.held.with(input.drained));
    const bool has_grown = changes.network->lid_limit > network.lid_limit;
    if (has_grown && !find_capacity_problems(fabric, changes.lids, *input.settings).problems.empty())
        return std::nullopt;
    for (const Guid guid : switches)
        for (const PortRef port : fabric.linked_ports(fabric.find(guid)))
            if (!fabric.is_trunk(port)) changes.nodes.insert(fabric[fabric[port].peer.node].guid);
    return changes;
}

std::optional<Plan> plan_for_hosts(const PlanInput& input, HostChanges changes, EventSink& events) {
    const Plan& previous = *input.previous;
    Plan plan{.settings = input.settings,
              .lids = std::move(changes.lids),
              .sm_lid = previous.sm_lid,
              .avoids_any = previous.avoids_any,
              .known_hosts = input.known_hosts,
              .held = input.held,
              .is_routed = true,
              .is_mended = true,
              .basis = previous.basis};
    const routing::Tables& before = *previous.basis.tables;
    if (!is_same(*changes.network, *before.network)) {
        const routing::Outcome outcome = input.router->cancelled_by(input.stop).follow(changes.network, before);
        // Drains may have to give way to an engine that has to route anew.
        if (!outcome.tables || (!outcome.mended && !input.drained.empty())) return std::nullopt;
        note_outcome(plan, outcome, input.router);
        report_routing(events, outcome, {&before, false, plan.basis.is_foreign});
    }
    add_job_routes(plan, input, JobEffort::keep);
    plan_virtual_ports(plan, changes.virtual_ports, input);
    if (!finish_tables(plan, input)) return std::nullopt;
    if (plan.is_mended && !plan.tables->uses_lanes()) plan.changed_nodes = std::move(changes.nodes);
    add_changed_carriers(plan);
    note_refused_sls(plan, events);
    return plan;
}

}  // namespace weft
