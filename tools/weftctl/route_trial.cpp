#include "tools/weftctl/route_trial.hpp"

#include <algorithm>
#include <chrono>

#include "base/text.hpp"
#include "model/lookup.hpp"
#include "plan/network_builder.hpp"
#include "routing/graph/graph.hpp"
#include "tools/weftctl/route_progress.hpp"
#include "topology/topology.hpp"

namespace weft::ctl {
namespace {

std::vector<PortRef> failed_ports(const Fabric& fabric, const std::string& failure) {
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

}  // namespace

void take_out(const std::vector<std::string>& failures, Fabric& fabric) {
    std::vector<PortRef> ports;
    for (const std::string& failure : failures)
        std::ranges::copy(failed_ports(fabric, failure), std::back_inserter(ports));
    for (const PortRef port : ports)
        if (fabric[port].peer) fabric.unlink(port);
    const auto cables = [&](NodeId id) { return fabric[id].is_switch() ? fabric.linked_ports(id).size() : 0; };
    if (ports.empty() || fabric[fabric.local].peer || cables(fabric.local.node) > 0) return;
    for (NodeId id = 0; id < fabric.nodes.size(); ++id)
        if (cables(id) > cables(fabric.local.node)) fabric.local = {id, 0};
}

Subject load_subject(const std::string& topology, const std::vector<std::string>& failures, const Settings& settings) {
    const Progress progress("reading the topology");
    Fabric fabric = load_topology(topology);
    const LidMap lids = number_ports(fabric, settings.lmc);
    const std::size_t all_hosts = count_hosts(fabric);
    Fabric intact = fabric;
    take_out(failures, fabric);
    const auto network = build_network(fabric, lids, settings.max_op_vls);
    if (network->switches.empty())
        fail("{}: the manager's port leads to no switch, so there is nothing to route", topology);
    const std::size_t hosts = std::ranges::count_if(network->endpoints, routing::is_host);
    return {network, hosts, all_hosts - hosts, std::move(intact)};
}

Trial run_trial(const Subject& subject, const routing::RouterSettings& settings) {
    const routing::Router router(settings);
    Trial trial;
    {
        const Progress progress(fmt::format("routing with {} and proving", settings.engines.front()));
        const auto start = std::chrono::steady_clock::now();
        trial.outcome = router.route(subject.network, nullptr);
        trial.seconds = std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
    }
    if (trial.outcome.tables) {
        const Progress progress(fmt::format("measuring the routes of {}", trial.outcome.tables->engine));
        trial.quality = routing::measure(*trial.outcome.tables);
    }
    return trial;
}

}  // namespace weft::ctl
