#include "web/map_report.hpp"

#include <nlohmann/json.hpp>
#include <unistd.h>

#include <cmath>

#include "base/text.hpp"
#include "perf/link_words.hpp"
#include "routing/proof/proof.hpp"
#include "web/link_condition.hpp"

namespace weft::web {
namespace {

using Json = nlohmann::ordered_json;

const char* kind_of(const Fabric& fabric, NodeId id, PortRef end_port) {
    if (fabric[id].is_switch()) return "switch";
    if (fabric[id].type == NodeType::router) return "router";
    return end_port && fabric.is_aggregation_node(end_port) ? "aggregation" : "host";
}

Json node_rows(const Fabric& fabric) {
    Json rows = Json::array();
    for (NodeId id = 0; id < fabric.nodes.size(); ++id) {
        const std::vector<PortRef> linked = fabric.linked_ports(id);
        const PortRef end_port = fabric[id].is_switch() ? PortRef{id, 0} : linked.empty() ? PortRef{} : linked.front();
        rows.push_back(Json::array({fabric[id].name(), guid_text(fabric[id].guid), kind_of(fabric, id, end_port),
                                    end_port ? fabric[end_port].lid() : 0,
                                    guid_text(end_port ? fabric[end_port].guid : fabric[id].guid)}));
    }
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
    return {
        {"engine", tables.engine}, {"explanation", tables.explanation}, {"credit_loop", tables.verdict.credit_loop}};
}

}  // namespace

Json map_report(const Status& status, std::string_view known_version) {
    // The counts start again with each run.
    const std::string version =
        fmt::format("{}.{}.{}.{}", getpid(), status.sweeps, status.counters ? status.counters->rounds : 0,
                    status.snapshot ? status.snapshot->fabric().nodes.size() : 0);
    Json report{{"version", version},
                {"summary", status.summary},
                {"master", status.state == SmState::master},
                {"subnet_up", status.subnet_up},
                {"routing", routing_headline(status)},
                {"problems", status.problems},
                {"has_counters", status.counters != nullptr}};
    if (status.snapshot && version != known_version) {
        report["nodes"] = node_rows(status.snapshot->fabric());
        report["links"] = LinkRows(status).all();
    }
    return report;
}

}  // namespace weft::web
