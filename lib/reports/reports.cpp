#include "reports/reports.hpp"

#include "model/hosted_ports.hpp"
#include "model/route_spread.hpp"
#include "reports/past_status.hpp"
#include "routing/bound/load_bound.hpp"

namespace weft::control {
namespace {

Json counts(const Fabric& fabric) {
    std::size_t switches = 0;
    std::size_t routers = 0;
    std::size_t link_ends = 0;
    for (NodeId id = 0; id < fabric.nodes.size(); ++id) {
        switches += fabric[id].is_switch() ? 1 : 0;
        routers += fabric[id].type == NodeType::router ? 1 : 0;
        link_ends += fabric.linked_ports(id).size();
    }
    Json report{{"switches", switches},
                {"adapters", fabric.nodes.size() - switches - routers},
                {"routers", routers},
                {"links", link_ends / 2}};
    if (const std::size_t hosted = hosted_ports(fabric).size()) report["virtual_ports"] = hosted;
    return report;
}

/// Each thread that answers keeps its last, since clients ask again and again about the same network.
std::uint64_t load_lower_bound(const std::shared_ptr<const routing::Network>& network) {
    thread_local std::weak_ptr<const routing::Network> known;
    thread_local std::uint64_t bound = 0;
    if (known.lock() != network) bound = routing::least_worst_load(routing::Graph(network->view()));
    known = network;
    return bound;
}

Json proof_report(const routing::Tables& tables) {
    const routing::Verdict& verdict = tables.verdict;
    return {{"credit_loop", verdict.credit_loop.empty() ? Json() : Json(verdict.credit_loop)},
            {"management_routes_safe", verdict.management_is_safe},
            {"worst_link_load", verdict.worst_link_load},
            {"load_lower_bound", load_lower_bound(tables.network)}};
}

/// Null unless it is asked for, or some switch is still on it.
Json adaptive_report(const Status& status) {
    if (!status.snapshot) return {};
    const AdaptiveCounts counts = count_adaptive_switches(status.snapshot->fabric());
    if (counts.adaptive == 0 && !(status.settings && status.settings->runs_adaptive_routing())) return {};
    return {{"switches", counts.adaptive}, {"refused", counts.refused}};
}

Json routing_report(const Status& status) {
    Json passed_over = Json::array();
    for (const auto& [engine, reason, hangs] : status.passed_over)
        passed_over.push_back({{"engine", engine}, {"reason", reason}});
    const routing::Tables* tables = status.snapshot ? status.snapshot->tables().get() : nullptr;
    Json roots = Json::array();
    for (std::size_t i = 0; tables && i < tables->roots.size(); ++i)
        roots.push_back(tables->network->switches[tables->roots[i]].name);
    return {{"engine", tables ? Json(tables->engine) : Json()},
            {"explanation", tables ? tables->explanation : ""},
            {"roots", std::move(roots)},
            {"adopted", tables && tables->adopted},
            {"proof", tables ? proof_report(*tables) : Json()},
            {"passed_over", std::move(passed_over)},
            {"adaptive", adaptive_report(status)}};
}

Json peers_report(const std::vector<PeerManager>& peers) {
    Json list = Json::array();
    for (const PeerManager& peer : peers)
        list.push_back({{"name", peer.name},
                        {"guid", guid_text(peer.guid)},
                        {"state", word_for(peer.state)},
                        {"priority", peer.priority},
                        {"answers", peer.answers},
                        {"version", peer.version.empty() ? Json() : Json(peer.version)},
                        {"changes_behind", peer.changes_behind ? Json(*peer.changes_behind) : Json()}});
    return list;
}

Json port_report(const Fabric& fabric, PortRef ref) {
    const Port& port = fabric[ref];
    Json report{{"port", ref.number}, {"state", word_for(port.state())}};
    if (fabric.is_end_port(ref)) {
        report["guid"] = guid_text(port.guid);
        report["lid"] = port.lid();
        report["lmc"] = port.info[IB_PORT_LMC_F];
        for (const HostedPort& hosted : hosted_ports(fabric, ref))
            report["virtual_ports"].push_back(virtual_port_report(fabric, hosted));
    }
    if (const PortRef peer = port.peer) {
        report["link"] = fabric.rate(ref).text();
        report["peer"] = {
            {"name", fabric[peer.node].name()}, {"guid", guid_text(fabric[peer.node].guid)}, {"port", peer.number}};
    }
    return report;
}

Json node_report(const Fabric& fabric, NodeId id) {
    const Node& node = fabric[id];
    Json ports = Json::array();
    for (unsigned number = 0; number <= node.port_count(); ++number) {
        const PortRef port{id, static_cast<std::uint8_t>(number)};
        if (fabric.is_end_port(port) || fabric[port].peer) ports.push_back(port_report(fabric, port));
    }
    return {{"name", node.name()},
            {"guid", guid_text(node.guid)},
            {"type", word_for(node.type)},
            {"port_count", node.port_count()},
            {"ports", std::move(ports)}};
}

}  // namespace

Json status_report(const Status& status) {
    const SmpCounters& smps = status.smps;
    return {
        {"state", word_for(status.state)},
        {"subnet_up", status.subnet_up},
        {"summary", status.summary},
        {"priority", status.priority},
        {"port",
         {{"device", status.port.device},
          {"port", status.port.number},
          {"guid", guid_text(status.port.guid)},
          {"has_link", status.has_link}}},
        {"fabric", status.snapshot ? counts(status.snapshot->fabric()) : Json()},
        {"routing", routing_report(status)},
        {"sweeps", status.sweeps},
        {"last_sweep_seconds", in_seconds(status.last_sweep)},
        {"smps",
         {{"gets", smps.gets}, {"sets", smps.sets}, {"timeouts", smps.timeouts}, {"malformed", smps.malformed}}},
        {"traps", status.traps},
        {"sa_requests", status.sa_requests},
        {"repairs", status.repairs},
        {"last_repair_seconds", in_seconds(status.last_repair)},
        {"peers", peers_report(status.peers)},
        {"problems", status.problems},
        {"time", in_seconds(status.time)},
        {"swept", time_or_null(status.swept)},
    };
}

Json managers_report(const Status& status) {
    const Fabric* fabric = status.snapshot ? &status.snapshot->fabric() : nullptr;
    const std::string name = fabric && fabric->local ? (*fabric)[fabric->local.node].name() : status.port.device;
    std::vector<PeerManager> all{
        {status.port.guid, name, status.state, status.priority, true, status.version, status.changes_behind}};
    std::ranges::copy(status.peers, std::back_inserter(all));
    return {{"managers", peers_report(all)}};
}

Json nodes_report(const Fabric& fabric) {
    Json nodes = Json::array();
    for (NodeId id = 0; id < fabric.nodes.size(); ++id) nodes.push_back(node_report(fabric, id));
    return {{"nodes", std::move(nodes)}};
}

}  // namespace weft::control
