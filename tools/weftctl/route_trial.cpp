#include "tools/weftctl/route_trial.hpp"

#include <algorithm>

#include "base/text.hpp"
#include "model/lookup.hpp"
#include "plan/router_settings.hpp"
#include "routing/adaptive/spread.hpp"
#include "routing/graph/graph.hpp"
#include "tools/weftctl/route_progress.hpp"
#include "topology/topology.hpp"

namespace weft::ctl {
namespace {

std::vector<PortRef> cables_named(const Fabric& fabric, const std::string& failure) {
    const auto port = find_numbered_port(fabric, failure);
    if (!port) return fabric.linked_ports(find_node(fabric, failure));
    if (!fabric[*port].peer) fail("{} has no cable", fabric.name(*port));
    return {*port};
}

std::size_t count_hosts(const Fabric& fabric) {
    return std::ranges::count_if(fabric.end_ports(), [&](PortRef port) {
        return !fabric[port.node].is_switch() && !fabric.is_aggregation_node(port);
    });
}

/// A topology seldom says what its devices can do.
void assume_adaptive_devices(Trial& trial) {
    constexpr unsigned kMostGroups = 4096;
    routing::Adaptivity adaptivity;
    for (const weft_switch& node : trial.outcome.tables->network->switches)
        adaptivity.switches[node.guid] = {kMostGroups};
    const auto tables = routing::spread(trial.outcome.tables, adaptivity, {}, nullptr);
    if (tables->groups.empty()) return;
    trial.quality.spread_bisection = routing::measure_spread_bisection(*tables);
    trial.assumes_adaptive_devices = true;
}

}  // namespace

std::vector<PortRef> failed_ports(const Fabric& fabric, const std::vector<std::string>& failures) {
    std::vector<PortRef> ports;
    for (const std::string& failure : failures)
        std::ranges::copy(cables_named(fabric, failure), std::back_inserter(ports));
    return ports;
}

Subject load_subject(const std::string& topology, const std::vector<std::string>& failures, const Settings& settings) {
    const Progress progress("reading the topology");
    const auto intact = std::make_shared<const Fabric>(load_topology(topology));
    const auto lids = std::make_shared<const LidMap>(number_ports(*intact, settings.lmc));
    std::shared_ptr<const Fabric> fabric = intact;
    if (!failures.empty()) {
        Fabric damaged = *intact;
        pull_cables(damaged, failed_ports(damaged, failures));
        fabric = std::make_shared<const Fabric>(std::move(damaged));
    }
    const auto network = build_network(*fabric, *lids, settings.max_op_vls);
    if (network->switches.empty())
        fail("{}: the manager's port leads to no switch, so there is nothing to route", topology);
    const std::size_t hosts = std::ranges::count_if(network->endpoints, routing::is_host);
    return {fabric, lids, network, hosts, count_hosts(*intact) - hosts, intact};
}

Trial trial_of(const Plan& plan) {
    Trial trial{.outcome = {plan.is_routed ? plan.tables : nullptr, plan.basis.passed_over, plan.is_mended},
                .seconds = plan.basis.routing_time.count(),
                .problems = plan.problems};
    if (plan.is_routed) trial.quality = routing::measure(*plan.tables);
    return trial;
}

Trial run_trial(const Subject& subject, Settings settings) {
    if (!settings.partitions)
        settings.partitions = std::make_shared<const policy::Partitions>(policy::Partitions::open());
    const PlanInput input{.fabric = subject.fabric,
                          .settings = std::make_shared<const Settings>(settings),
                          .router = load_engines(settings),
                          .reroutes = true,
                          .remembered_lids = subject.lids};
    NoEvents no_events;
    std::optional<Progress> progress(std::in_place,
                                     fmt::format("routing with {} and proving", settings.routing.engines.front()));
    const Plan plan = make_plan(input, no_events);
    if (plan.is_routed) progress.emplace(fmt::format("measuring the routes of {}", plan.tables->engine));
    Trial trial = trial_of(plan);
    const bool asks_to_spread = settings.adaptive_routing && settings.ar_mode != 0;
    if (plan.is_routed && asks_to_spread && plan.tables->groups.empty()) assume_adaptive_devices(trial);
    return trial;
}

}  // namespace weft::ctl
