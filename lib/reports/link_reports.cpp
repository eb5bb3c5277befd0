#include "reports/link_reports.hpp"

#include "model/link_health.hpp"
#include "model/lookup.hpp"

namespace weft::control {
namespace {

Json load_of(const Status& status, PortRef port) {
    const auto load = status.counters ? status.counters->load(status.snapshot->fabric(), port) : std::nullopt;
    return load ? Json(*load) : Json();
}

Json both_ends(const Snapshot& snapshot, PortRef port) {
    const PortRef peer = snapshot.fabric()[port].peer;
    return {{"name", perf::link_name(snapshot, port)},
            {"from", link_end(snapshot.fabric(), port)},
            {"to", peer ? link_end(snapshot.fabric(), peer) : Json()}};
}

std::size_t routes_out_of(const Snapshot& snapshot, PortRef port, NodeId except = kNoNode) {
    const routing::Forwarding lft = forwarding_of(snapshot.fabric()[port.node]);
    std::size_t count = 0;
    for (std::size_t lid = 1; lid < lft.lid_limit(); ++lid)
        if (lft.sends(lid, port.number) && snapshot.by_lid(lid) && snapshot.by_lid(lid).node != except) ++count;
    return count;
}

}  // namespace

NodeId node_asked_for(const Request& request) {
    if (!request.fields.contains("node")) return kNoNode;
    const Fabric& fabric = request.subnet().fabric();
    const std::optional<HostedPort> hosted = find_virtual_port(fabric, request.text("node"));
    return hosted ? hosted->physical.node : find_node(fabric, request.text("node"));
}

Json error_counts_report(const perf::Counts& counts) {
    Json report;
    for (unsigned i = 0; i < perf::kErrorCounters; ++i) report[std::string(perf::kCounters.at(i).key)] = counts.at(i);
    return report;
}

Json link_errors_report(const Status& status, const perf::LinkErrors& link, Duration length) {
    const Snapshot& snapshot = *status.snapshot;
    Json report = both_ends(snapshot, link.port);
    report["text"] = perf::errors_text(link.counts, length);
    report["counts"] = error_counts_report(link.counts);
    report["in_last_round"] =
        status.counters && status.counters->had_errors_in_last_round(snapshot.fabric(), link.port);
    report["drained"] = status.is_drained(link.port);
    return report;
}

std::string subject_name(const Snapshot& snapshot, PortRef port) {
    return port.number == 0 ? "switch " + snapshot.fabric()[port.node].name() : perf::link_name(snapshot, port);
}

std::size_t routes_over(const Snapshot& snapshot, PortRef port) {
    const Fabric& fabric = snapshot.fabric();
    if (port.number != 0)
        return fabric[port].peer ? routes_out_of(snapshot, port) + routes_out_of(snapshot, fabric[port].peer) : 0;
    std::size_t count = 0;
    for (const PortRef own : fabric.linked_ports(port.node))
        count += routes_out_of(snapshot, fabric[own].peer, port.node);
    return count;
}

std::vector<DeadLink> dead_links(const Status& status) {
    const Fabric& fabric = status.snapshot->fabric();
    std::vector<DeadLink> links;
    for (const auto& [place, name] : status.lost_links) {
        const PortRef port{fabric.find(place.first), place.second};
        if (!port || (port.number <= fabric[port.node].port_count() && !fabric[port].peer))
            links.push_back({port, name, false});
    }
    for (NodeId node = 0; node < fabric.nodes.size(); ++node)
        for (PortRef port{node, 1};
             fabric[node].is_switch() && port.number != 0 && port.number <= fabric[node].port_count(); ++port.number)
            if (fabric[port].known && fabric[port].info[IB_PORT_PHYS_STATE_F] == physical::kDisabled)
                links.push_back({port, fabric.name(port), true});
    return links;
}

Json links_report(const Request& request) {
    const Snapshot& snapshot = request.subnet();
    const Fabric& fabric = snapshot.fabric();
    Json links = Json::array();
    const NodeId node = node_asked_for(request);
    for (const PortRef port : node != kNoNode ? fabric.linked_ports(node) : cables_of(fabric)) {
        Json link = both_ends(snapshot, port);
        link["state"] = word_for(std::min(fabric[port].state(), fabric[fabric[port].peer].state()));
        link["rate"] = fabric.rate(port).text();
        link["supported_rate"] = is_throttled(fabric, port) ? Json(best_rate(fabric, port).text()) : Json();
        link["drained"] = request.status.is_drained(port);
        link["load"] = {load_of(request.status, port), load_of(request.status, fabric[port].peer)};
        links.push_back(std::move(link));
    }
    Json dead = Json::array();
    for (const auto& [port, name, is_disabled] : dead_links(request.status)) {
        const bool is_asked_for = node == kNoNode || name.find(fabric[node].name() + " port") != std::string::npos;
        if (is_asked_for)
            dead.push_back({{"name", name},
                            {"state", is_disabled ? "disabled" : "down"},
                            {"from", port ? link_end(fabric, port) : Json()}});
    }
    return {{"links", std::move(links)}, {"dead", std::move(dead)}};
}

Json errors_report(const Request& request) {
    const Snapshot& snapshot = request.subnet();
    const Status& status = request.status;
    if (!status.settings->perfmgr) fail("no counters are read; set perfmgr TRUE, and reload weftd");
    if (!status.counters) fail("the master shows errors once it has read the counters ({})", status.summary);
    const auto listed = [&](const perf::Round& round) {
        Json links = Json::array();
        for (const perf::LinkErrors& link : perf::errors_by_link(snapshot.fabric(), round))
            links.push_back(link_errors_report(status, link, round.length));
        return links;
    };
    const perf::Round recent = status.counters->recent();
    return {{"seconds", in_seconds(recent.length)},
            {"silent_devices", status.counters->silent_devices},
            {"links", listed(recent)},
            {"earlier", listed(status.counters->found)}};
}

Json drains_report(const Request& request) {
    const Snapshot& snapshot = request.subnet();
    const Fabric& fabric = snapshot.fabric();
    Json drains = Json::array();
    for (const auto& [guid, number] : request.status.steering->drained) {
        const PortRef port{fabric.find(guid), number};
        const bool is_present = port && number <= fabric[port.node].port_count();
        drains.push_back({{"name", is_present ? subject_name(snapshot, port)
                                              : fmt::format("{}:{}, which is absent", guid_text(guid), number)},
                          {"guid", guid_text(guid)},
                          {"port", number},
                          {"routes", is_present ? routes_over(snapshot, port) : 0}});
    }
    return {{"drains", std::move(drains)},
            {"in_force", request.status.state == SmState::master},
            {"storing", request.status.is_storing},
            {"unstored", request.status.unstored.empty() ? Json() : Json(request.status.unstored)},
            {"settled", request.status.is_at_rest}};
}

}  // namespace weft::control
