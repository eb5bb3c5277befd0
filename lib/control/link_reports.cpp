#include "control/link_reports.hpp"

#include "fabric/link_health.hpp"
#include "fabric/lookup.hpp"
#include "perf/link_words.hpp"

namespace weft::control {
namespace {

Place place_of(const Fabric& fabric, PortRef port) { return {fabric[port.node].guid, port.number}; }

/// The share of the link's rate that left by this port in the last round.
Json load_of(const Status& status, PortRef port) {
    if (!status.counters || status.counters->history.empty()) return {};
    const Fabric& fabric = status.snapshot->fabric();
    const auto& ports = status.counters->ports;
    const auto here = ports.find(place_of(fabric, port));
    const auto there = ports.find(place_of(fabric, fabric[port].peer));
    if (here == ports.end() && there == ports.end()) return {};
    const double bytes =
        here != ports.end() ? here->second.sent_bytes_per_second : there->second.received_bytes_per_second;
    return bytes * 8 / 1e6 / std::max(fabric.rate(port).mbps(), 1U);
}

Json both_ends(const Snapshot& snapshot, PortRef port) {
    const PortRef peer = snapshot.fabric()[port].peer;
    return {{"name", perf::link_name(snapshot, port)},
            {"from", link_end(snapshot.fabric(), port)},
            {"to", peer ? link_end(snapshot.fabric(), peer) : Json()}};
}

std::size_t routes_out_of(const Snapshot& snapshot, PortRef port, NodeId except = kNoNode) {
    const Node& node = snapshot.fabric()[port.node];
    std::size_t count = 0;
    for (std::size_t lid = 1; node.lft && lid < node.lft->size(); ++lid)
        if ((*node.lft)[lid] == port.number && snapshot.by_lid(lid) && snapshot.by_lid(lid).node != except) ++count;
    return count;
}

bool is_switch_drained(const Status& status, NodeId node) {
    return status.steering->drained.contains({status.snapshot->fabric()[node].guid, 0});
}

}  // namespace

bool is_drained(const Status& status, PortRef port) {
    const Fabric& fabric = status.snapshot->fabric();
    return std::ranges::any_of(std::array{port, fabric[port].peer}, [&](PortRef end) {
        return end && (status.steering->drained.contains(place_of(fabric, end)) || is_switch_drained(status, end.node));
    });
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

Json links_report(const Request& request) {
    const Snapshot& snapshot = request.subnet();
    const Fabric& fabric = snapshot.fabric();
    Json links = Json::array();
    for (const PortRef port : request.fields.contains("node")
                                  ? fabric.linked_ports(find_node(fabric, request.text("node")))
                                  : cables_of(fabric)) {
        Json link = both_ends(snapshot, port);
        link["state"] = word_for(std::min(fabric[port].state(), fabric[fabric[port].peer].state()));
        link["rate"] = fabric.rate(port).text();
        link["supported_rate"] = is_throttled(fabric, port) ? Json(best_rate(fabric, port).text()) : Json();
        link["drained"] = is_drained(request.status, port);
        link["load"] = {load_of(request.status, port), load_of(request.status, fabric[port].peer)};
        links.push_back(std::move(link));
    }
    return {{"links", std::move(links)}};
}

Json errors_report(const Request& request) {
    const Snapshot& snapshot = request.subnet();
    const Status& status = request.status;
    if (!status.settings->perfmgr) fail("no counters are read; set perfmgr TRUE, and reload weftd");
    if (!status.counters || status.counters->history.empty())
        fail("the master shows errors after two rounds of reading, which are {} s apart ({})",
             status.settings->perfmgr_sweep_time_s, status.summary);
    const perf::Round recent = status.counters->recent();
    Json links = Json::array();
    for (const auto& [port, counts] : perf::errors_by_link(snapshot.fabric(), recent)) {
        Json link = both_ends(snapshot, port);
        link["text"] = perf::errors_text(counts, recent.length);
        for (unsigned i = 0; i < perf::kErrorCounters; ++i)
            link["counts"][std::string(perf::kCounters.at(i).key)] = counts.at(i);
        link["in_last_round"] = status.counters->had_errors_in_last_round(snapshot.fabric(), port);
        link["drained"] = is_drained(status, port);
        links.push_back(std::move(link));
    }
    return {{"seconds", in_seconds(recent.length)},
            {"silent_devices", status.counters->silent_devices},
            {"links", std::move(links)}};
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
            {"settled", request.status.is_at_rest}};
}

}  // namespace weft::control
