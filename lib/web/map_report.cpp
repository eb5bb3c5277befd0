#include "web/map_report.hpp"

#include <boost/container_hash/hash.hpp>
#include <nlohmann/json.hpp>

#include <cmath>

#include "base/text.hpp"
#include "model/hosted_ports.hpp"
#include "perf/link_words.hpp"
#include "reports/past_status.hpp"
#include "routing/proof/proof.hpp"
#include "web/flapping.hpp"
#include "web/link_condition.hpp"
#include "web/whole_fabric.hpp"

namespace weft::web {
namespace {

using Json = nlohmann::ordered_json;

const char* kind_of(const Fabric& fabric, NodeId id, PortRef end_port) {
    if (fabric[id].is_switch()) return "switch";
    if (fabric[id].type == NodeType::router) return "router";
    return end_port && fabric.is_aggregation_node(end_port) ? "aggregation" : "host";
}

Json virtual_port_rows(const Fabric& fabric, const std::vector<PortRef>& ports) {
    Json rows = Json::array();
    for (const PortRef physical : ports)
        for (const HostedPort& each : hosted_ports(fabric, physical))
            rows.push_back(Json::array({name_of(*each.port), guid_text(each.port->guid), lid_of(fabric, each),
                                        each.port->index, each.is_in_service}));
    return rows;
}

Json node_rows(const Fabric& fabric) {
    Json rows = Json::array();
    for (NodeId id = 0; id < fabric.nodes.size(); ++id) {
        const std::vector<PortRef> linked = fabric.linked_ports(id);
        const PortRef end_port = fabric[id].is_switch() ? PortRef{id, 0} : linked.empty() ? PortRef{} : linked.front();
        rows.push_back(Json::array({fabric[id].name(), guid_text(fabric[id].guid), kind_of(fabric, id, end_port),
                                    end_port ? fabric[end_port].lid() : 0,
                                    guid_text(end_port ? fabric[end_port].guid : fabric[id].guid)}));
        if (Json hosted = virtual_port_rows(fabric, linked); !hosted.empty()) rows.back().push_back(std::move(hosted));
    }
    return rows;
}

/// For the adapters that their row in `nodes` does not tell all of.
Json port_rows(const Fabric& fabric) {
    Json rows = Json::array();
    for (NodeId id = 0; id < fabric.nodes.size(); ++id) {
        if (fabric[id].is_switch()) continue;
        const std::vector<PortRef> linked = fabric.linked_ports(id);
        for (const PortRef port : linked)
            if (linked.size() > 1 || fabric[port].lid_count() > 1)
                rows.push_back(Json::array(
                    {id, port.number, fabric[port].lid(), guid_text(fabric[port].guid), fabric[port].lid_count()}));
    }
    return rows;
}

Json missing_rows(const Fabric& present, const Hardware* hardware) {
    const Fabric whole = whole_fabric(present, hardware);
    Json nodes = Json::array();
    for (auto id = static_cast<NodeId>(present.nodes.size()); id < whole.nodes.size(); ++id) {
        const std::vector<PortRef> linked = whole.linked_ports(id);
        nodes.push_back(Json::array({whole[id].name(), guid_text(whole[id].guid),
                                     kind_of(whole, id, linked.empty() ? PortRef{} : linked.front()),
                                     control::time_or_null(hardware->nodes.at(whole[id].guid).gone)}));
    }
    Json links = Json::array();
    if (hardware) {
        for (const auto& [near, cable] : hardware->cables) {
            const PortRef a = whole.port_at(near);
            const PortRef b = whole.port_at(cable.far);
            if (a && b && whole[a].peer == b && (a.node >= present.nodes.size() || !present[a].peer))
                links.push_back(Json::array({a.node, a.number, b.node, b.number, control::time_or_null(cable.gone)}));
        }
    }
    return {{"nodes", std::move(nodes)}, {"links", std::move(links)}};
}

Json place_rows(const std::set<Place>& places) {
    Json rows = Json::array();
    for (const auto& [guid, number] : places) rows.push_back(Json::array({guid_text(guid), number}));
    return rows;
}

class LinkRows {
public:
    explicit LinkRows(const Status& status) : status_(status), fabric_(status.snapshot->fabric()) {
        if (const auto& tables = status.snapshot->tables(); tables && tables->evidence) {
            const routing::Network& network = *tables->network;
            for (std::size_t i = 0; i < tables->evidence->link_loads.size(); ++i)
                routes_[{network.switches[network.links[i].from].guid, network.links[i].port}] =
                    tables->evidence->link_loads[i];
        }
        if (!status.counters) return;
        const perf::Round recent = status.counters->recent();
        history_ = recent.length;
        for (const perf::LinkErrors& link : perf::errors_by_link(fabric_, recent))
            errors_[std::min(link.port, fabric_[link.port].peer)] = link.counts;
    }

    Json all() const {
        Json rows = Json::array();
        for (NodeId id = 0; id < fabric_.nodes.size(); ++id)
            for (const PortRef port : fabric_.linked_ports(id))
                if (port < fabric_[port].peer) rows.push_back(row(port, fabric_[port].peer));
        return rows;
    }

private:
    Json row(PortRef a, PortRef b) const {
        Json row = Json::array({a.node, a.number, b.node, b.number, fabric_.rate(a).text(),
                                kLinkConditions.at(static_cast<std::size_t>(condition_of(status_, a))),
                                std::max(routes(a), routes(b)), percent_sent(a), percent_sent(b)});
        if (const auto found = errors_.find(a); found != errors_.end()) {
            row.push_back(perf::cable_errors(found->second));
            row.push_back(perf::errors_text(found->second, history_));
        }
        return row;
    }

    std::uint64_t routes(PortRef port) const {
        const auto found = routes_.find(fabric_.place(port));
        return found == routes_.end() ? 0 : found->second;
    }

    long percent_sent(PortRef port) const {
        return status_.counters ? std::lround(100 * status_.counters->load(fabric_, port).value_or(0)) : 0;
    }

    const Status& status_;
    const Fabric& fabric_;
    std::map<Place, std::uint64_t> routes_;
    /// By the lesser end.
    std::map<PortRef, perf::Counts> errors_;
    Duration history_{};
};

Json routing_headline(const Status& status) {
    if (!status.snapshot || !status.snapshot->tables()) return nullptr;
    const routing::Tables& tables = *status.snapshot->tables();
    return {{"engine", tables.engine},
            {"explanation", tables.explanation},
            {"credit_loop", tables.verdict.credit_loop},
            {"management_routes_safe", tables.verdict.management_is_safe}};
}

Json other_master(const Status& status) {
    const auto master = std::ranges::find(status.peers, SmState::master, &PeerManager::state);
    return master == status.peers.end() ? Json() : Json{{"name", master->name}, {"answers", master->answers}};
}

/// It changes with all that the rows are made of.
std::string version_of(const Status& status, const std::set<Place>& flapping) {
    std::size_t digest = boost::hash_value(flapping);
    boost::hash_combine(digest, status.held.links);
    if (status.steering)
        for (const Place& place : status.steering->drained) boost::hash_combine(digest, place);
    if (status.hardware) {
        boost::hash_combine(digest, status.hardware->nodes.size());
        for (const auto& [near, cable] : status.hardware->cables)
            if (cable.gone) boost::hash_combine(digest, near);
    }
    // The counts start again with each run, and in a container the process ID is always the same.
    const WallTime run = status.events ? status.events->started() : WallTime{};
    boost::hash_combine(digest, (status.is_past ? status.time : run).time_since_epoch().count());
    return fmt::format("{:x}.{}.{}.{}", digest, status.sweeps, status.counters ? status.counters->rounds : 0,
                       status.snapshot ? status.snapshot->fabric().nodes.size() : 0);
}

}  // namespace

Json map_report(const Status& status, std::string_view known_version) {
    const std::set<Place> flapping = flapping_ports(status);
    const std::string version = version_of(status, flapping);
    Json report{{"version", version},
                {"summary", status.summary},
                {"master", status.state == SmState::master},
                {"subnet_up", status.subnet_up},
                {"routing", routing_headline(status)},
                {"problems", status.problems},
                {"has_counters", status.counters != nullptr},
                {"state", control::word_for(status.state)},
                {"other_master", other_master(status)},
                {"time", in_seconds(status.time)},
                {"swept", control::time_or_null(status.swept)},
                {"counted", status.counters ? Json(in_seconds(status.counters->time)) : Json()}};
    if (status.snapshot && version != known_version) {
        report["nodes"] = node_rows(status.snapshot->fabric());
        report["links"] = LinkRows(status).all();
        report["ports"] = port_rows(status.snapshot->fabric());
        report["missing"] = missing_rows(status.snapshot->fabric(), status.hardware.get());
        report["flapping"] = place_rows(flapping);
        report["held"] = place_rows(status.held.links);
    }
    return report;
}

}  // namespace weft::web
