#include "reports/reports.hpp"

#include "model/lookup.hpp"
#include "plan/qos_plan.hpp"
#include "reports/request.hpp"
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
    return {{"switches", switches},
            {"adapters", fabric.nodes.size() - switches - routers},
            {"routers", routers},
            {"links", link_ends / 2}};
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
            {"passed_over", std::move(passed_over)}};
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

Json link_out_of(const Fabric& fabric, PortRef port) {
    return fabric[port].peer ? Json(fabric.rate(port).text()) : Json();
}

Json end_report(const Fabric& fabric, PortRef port, Lid lid) {
    return {{"name", fabric[port.node].name()},
            {"guid", guid_text(fabric[port].guid)},
            {"port", port.number},
            {"lid", lid},
            {"link", link_out_of(fabric, port)}};
}

Json hop_report(const Fabric& fabric, const Hop& hop) {
    const Node& node = fabric[hop.node];
    return {{"name", node.name()}, {"guid", guid_text(node.guid)}, {"lid", node.ports[0].lid()},
            {"in_port", hop.in},   {"out_port", hop.out},          {"link", link_out_of(fabric, {hop.node, hop.out})}};
}

/// SL2VL maps that we do not program are assumed to have their power-on values.
Json lane_out_of(const Fabric& fabric, const Plan& plan, const Hop& hop, unsigned sl) {
    if (hop.out == 0) return {};
    if (!plan.tables || !programs_qos(plan))
        return sl % std::max(vl_count(fabric[PortRef{hop.node, hop.out}].info[IB_PORT_OPER_VLS_F]), 1U);
    return NodeVlMaps(fabric, plan, hop.node).map(hop.in, hop.out) >> (60 - 4 * sl) & 0xf;
}

/// With LMC each of a port's LIDs has its own path, so one that was asked for by number is the one to follow.
Lid lid_meant(const Port& port, std::string_view text) {
    const auto number = parse_number(text, lower_case(text).starts_with("0x") ? 16 : 10);
    return number && *number - port.lid() < port.lid_count() ? static_cast<Lid>(*number) : port.lid();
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

Json events_report(const EventHistory* history, std::uint64_t after) {
    Json events = Json::array();
    for (const auto& [number, time, event] : history ? history->after(after) : std::vector<EventHistory::Entry>{}) {
        const Level level = event.kind.level;
        Json guids = Json::array();
        for (const Guid guid : event.kind.guids)
            if (guid != 0) guids.push_back(guid_text(guid));
        events.push_back({{"number", number},
                          {"time", std::chrono::duration<double>(time.time_since_epoch()).count()},
                          {"level", level == Level::error     ? "error"
                                    : level == Level::warning ? "warning"
                                                              : "info"},
                          {"kind", event.kind.name},
                          {"guids", std::move(guids)},
                          {"text", event.text}});
        after = number;
    }
    return {{"events", std::move(events)}, {"last", after}};
}

Json nodes_report(const Fabric& fabric) {
    Json nodes = Json::array();
    for (NodeId id = 0; id < fabric.nodes.size(); ++id) nodes.push_back(node_report(fabric, id));
    return {{"nodes", std::move(nodes)}};
}

Json path_report(const Snapshot& snapshot, const std::shared_ptr<const Settings>& settings, std::string_view from,
                 std::string_view to) {
    const Fabric& fabric = snapshot.fabric();
    const PortRef source = find_end_port(fabric, from);
    const PortRef destination = find_end_port(fabric, to);
    const Lid lid = lid_meant(fabric[destination], to);
    const std::optional<Path> path = snapshot.path(source, lid);
    if (!path)
        fail("no route leads from {} to {} (LID {}); see weftctl status", fabric.name(source), fabric.name(destination),
             lid);
    Json hops = Json::array();
    const Plan plan{.settings = settings, .tables = snapshot.tables()};
    for (const Hop& hop : path->hops) {
        hops.push_back(hop_report(fabric, hop));
        hops.back()["vl"] = lane_out_of(fabric, plan, hop, path->sl);
    }
    Json start = end_report(fabric, source, lid_meant(fabric[source], from));
    start["vl"] = lane_out_of(fabric, plan, {source.node, 0, source.number}, path->sl);
    return {{"source", std::move(start)},
            {"destination", end_report(fabric, destination, lid)},
            {"sl", path->sl},
            {"mtu", mtu_bytes(path->mtu)},
            {"rate_gbps", path->mbps / 1000.0},
            {"vls_programmed", plan.tables && programs_qos(plan)},
            {"hops", std::move(hops)}};
}

}  // namespace weft::control
