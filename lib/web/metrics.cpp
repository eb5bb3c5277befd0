#include "web/metrics.hpp"

#include <fmt/format.h>

#include "base/text.hpp"
#include "mad/sm_state_words.hpp"
#include "model/hosted_ports.hpp"
#include "model/route_spread.hpp"
#include "perf/link_words.hpp"
#include "policy/jobs.hpp"
#include "reports/hardware_reports.hpp"
#include "web/link_condition.hpp"

namespace weft::web {
namespace {

std::string label(std::string_view name, std::string_view value) {
    std::string text = fmt::format("{}=\"", name);
    for (const char letter : printable(value)) {
        if (letter == '\\' || letter == '"') text += '\\';
        text += letter;
    }
    return text + '"';
}

class Exposition {
public:
    /// The samples that follow belong to this family.
    void family(std::string_view name, std::string_view type, std::string_view help) {
        name_ = fmt::format("weft_{}", name);
        fmt::format_to(std::back_inserter(text_), "# HELP {0} {1}\n# TYPE {0} {2}\n", name_, help, type);
    }
    template <typename Number>
    void sample(std::string_view labels, Number value, std::string_view suffix = {}) {
        text_.append(name_).append(suffix);
        if (!labels.empty()) text_.append("{").append(labels).append("}");
        text_ += fmt::format(" {}\n", +value);
    }
    template <typename Number>
    void gauge(std::string_view name, std::string_view help, Number value) {
        family(name, "gauge", help);
        sample({}, value);
    }
    template <typename Number>
    void counter(std::string_view name, std::string_view help, Number value) {
        family(name, "counter", help);
        sample({}, value);
    }
    std::string take() { return std::move(text_); }

private:
    std::string name_;
    std::string text_;
};

void add_manager(Exposition& out, const Status& status) {
    out.family("state", "gauge", "1 for the state that this manager is in.");
    for (const SmStateWords& words : kSmStateWords) out.sample(label("state", words.api), status.state == words.state);
    out.gauge("subnet_up", "1 if this is the master, and its last sweep brought up all that it reached.",
              status.subnet_up);
    out.counter("log_lines_dropped_total", "Lines that the log could not take.", status.log_lines_dropped);
    out.gauge("other_managers", "Other subnet managers that answer.",
              std::ranges::count_if(status.peers, &PeerManager::answers));
    out.gauge("problems", "Problems that weftctl status lists.", status.problems.size());
    out.counter("sweeps_total", "Sweeps that have ended.", status.sweeps);
    out.gauge("last_sweep_seconds", "How long the last sweep took.", in_seconds(status.last_sweep));
    out.counter("repairs_total", "Sweeps that followed a change of links.", status.repairs);
    out.counter("repair_seconds_total", "How long all repairs took.", in_seconds(status.repair_time));
    out.gauge("last_repair_seconds", "How long the last repair took.", in_seconds(status.last_repair));
    out.family("smps_total", "counter", "SMPs sent.");
    out.sample(label("method", "get"), status.smps.gets);
    out.sample(label("method", "set"), status.smps.sets);
    out.counter("smp_timeouts_total", "SMPs that got no answer.", status.smps.timeouts);
    out.counter("malformed_mads_total", "MADs that were dropped as malformed.", status.smps.malformed);
    out.counter("traps_total", "Traps received.", status.traps);
}

void add_missing(Exposition& out, const Status& status) {
    using Kind = Missing::Kind;
    std::map<Kind, std::array<std::size_t, control::kLossCauses.size()>> counts;
    std::size_t behind = 0;
    for (const Missing& missing : control::missing_in(status)) {
        ++counts[missing.kind].at(static_cast<std::size_t>(control::cause_of(status, missing)));
        behind += missing.behind.size();
    }
    out.family("missing", "gauge", "What weftctl missing lists. A switch counts once, without its cables.");
    for (const Kind kind : {Kind::switch_node, Kind::cable, Kind::host})
        for (std::size_t i = 0; i < control::kLossCauses.size(); ++i)
            out.sample(label("kind", word_for(kind)) + ',' + label("cause", control::kLossCauses.at(i)),
                       counts[kind].at(i));
    out.gauge("missing_behind_switches", "Hosts and switches that are cut off by a missing switch.", behind);
    out.gauge("ports_lacking_partitions", "Ports of replaced adapters that lack partitions of the old ones.",
              control::lost_partitions_report(status).size());
    out.gauge("standbys", "Other subnet managers that answer as standbys.",
              std::ranges::count_if(status.peers, [](const PeerManager& peer) {
                  return peer.answers && peer.state == SmState::standby;
              }));
    out.gauge("missing_managers", "Managers that have shared the state, and no longer answer.",
              status.hardware ? status.hardware->lost_managers.size() : 0);
}

/// Jobs come and go by the thousand, so none has a series of its own.
void add_jobs(Exposition& out, const Status& status) {
    using policy::JobRoute;
    std::map<JobRoute, std::size_t> counts;
    if (status.jobs)
        for (const auto& [key, job] : status.jobs->all) counts[job->route] += !job->ended;
    out.family("jobs", "gauge", "Jobs that are running, by the routes that they asked for.");
    for (const JobRoute route : {JobRoute::none, JobRoute::ring, JobRoute::all_to_all})
        out.sample(label("route", policy::word_for(route)), counts[route]);
}

void add_administration(Exposition& out, const Status& status) {
    out.counter("sa_requests_total", "Requests to the SA.", status.sa_requests);
    out.family("sa_latency_seconds", "histogram", "From the arrival of a request to the SA to its answer.");
    const auto& bounds = sa::Latencies::kBounds;
    std::uint64_t count = 0;
    for (std::size_t i = 0; i <= bounds.size(); ++i) {
        count += status.sa_latencies.counts.at(i);
        out.sample(label("le", i < bounds.size() ? fmt::format("{}", in_seconds(bounds.at(i))) : "+Inf"), count,
                   "_bucket");
    }
    out.sample({}, in_seconds(status.sa_latencies.total), "_sum");
    out.sample({}, count, "_count");
}

void add_fabric(Exposition& out, const Status& status) {
    const Fabric& fabric = status.snapshot->fabric();
    out.family("nodes", "gauge", "Nodes of the subnet.");
    for (const auto& [type, word] :
         {std::pair{NodeType::switch_node, "switch"}, {NodeType::adapter, "adapter"}, {NodeType::router, "router"}})
        out.sample(label("type", word), std::ranges::count(fabric.nodes, type, &Node::type));
    std::array<std::size_t, kLinkConditions.size()> links{};
    for (NodeId id = 0; id < fabric.nodes.size(); ++id)
        for (const PortRef port : fabric.linked_ports(id))
            if (port < fabric[port].peer) ++links.at(static_cast<std::size_t>(condition_of(status, port)));
    out.family("links", "gauge", "Links of the subnet.");
    for (auto i = static_cast<std::size_t>(LinkCondition::inactive); i < links.size(); ++i)
        out.sample(label("state", kLinkConditions.at(i)), links.at(i));
}

std::string port_labels(const Node& node, unsigned number) {
    return fmt::format(R"({},guid="{:#018x}",port="{}")", label("node", node.name()), node.guid, number);
}

/// Guests come and go and choose their own names, so no virtual port has a series of its own.
void add_virtual_ports(Exposition& out, const Fabric& fabric, PortMetrics wanted) {
    const std::vector<HostedPort> all = hosted_ports(fabric);
    const std::ptrdiff_t active = std::ranges::count_if(all, &HostedPort::is_in_service);
    out.family("virtual_ports", "gauge", "Virtual ports of the subnet.");
    out.sample(label("state", "active"), active);
    out.sample(label("state", "waiting"), std::ssize(all) - active);
    if (wanted == PortMetrics::none || all.empty()) return;
    out.family("port_virtual_ports", "gauge", "Active virtual ports, for each port that has any virtual ports.");
    for (const PortRef port : fabric.end_ports())
        if (const auto hosted = hosted_ports(fabric, port); !hosted.empty())
            out.sample(port_labels(fabric[port.node], port.number),
                       std::ranges::count_if(hosted, &HostedPort::is_in_service));
}

void add_adaptive_routing(Exposition& out, const Fabric& fabric) {
    const AdaptiveCounts counts = count_adaptive_switches(fabric);
    out.gauge("adaptive_switches", "Switches that have groups of ports for adaptive routing.", counts.adaptive);
    out.gauge("adaptive_switches_refused", "Switches that offer adaptive routing, and are left static after a check.",
              counts.refused);
}

void add_routing(Exposition& out, const routing::Tables& tables) {
    out.family("routing_info", "gauge", "The engine in effect.");
    out.sample(label("engine", tables.engine), 1);
    out.gauge("routing_proved", "1 if the routes between hosts are proved free of credit loops.",
              tables.verdict.credit_loop.empty());
    out.gauge("routing_worst_link_load", "The most host pairs on one direction of a link between switches.",
              tables.verdict.worst_link_load);
}

void add_rounds(Exposition& out, const Snapshot& snapshot, const perf::Readings& readings) {
    out.counter("perfmgr_rounds_total", "Rounds of reading the ports' counters.", readings.rounds);
    out.gauge("perfmgr_silent_devices", "Devices whose counters could not be read in the last round.",
              readings.silent_devices);
    out.family("link_recent_cable_errors", "gauge",
               "Cable errors at both ends in the last 20 rounds, for the links that had any.");
    const Fabric& fabric = snapshot.fabric();
    for (const perf::LinkErrors& link : perf::errors_by_link(fabric, readings.recent())) {
        // Always from the same end, so that the series stays the same.
        const PortRef peer = fabric[link.port].peer;
        const PortRef end = peer && fabric.place(peer) < fabric.place(link.port) ? peer : link.port;
        if (const std::uint64_t errors = perf::cable_errors(link.counts))
            out.sample(fmt::format(R"({},guid="{:#018x}",port="{}")", label("link", perf::link_name(snapshot, end)),
                                   fabric[end.node].guid, end.number),
                       errors);
    }
}

void add_ports(Exposition& out, const Fabric& fabric, const perf::Readings& readings, PortMetrics wanted) {
    std::vector<std::pair<std::string, const perf::Counts*>> ports;
    for (const auto& [place, reading] : readings.ports)
        if (const NodeId id = fabric.find(place.first); id != kNoNode)
            ports.emplace_back(port_labels(fabric[id], place.second), &reading.totals);

    out.family("port_cable_errors_total", "counter", "Symbol, receive and link integrity errors, and link recoveries.");
    for (const auto& [labels, counts] : ports) out.sample(labels, perf::cable_errors(*counts));
    out.family("port_errors_total", "counter", "Each error counter that is not zero.");
    for (const auto& [labels, counts] : ports)
        for (unsigned i = 0; i < perf::kErrorCounters; ++i)
            if (counts->at(i) > 0)
                out.sample(labels + ',' + label("counter", perf::kCounters.at(i).key), counts->at(i));
    if (wanted != PortMetrics::all) return;

    const auto traffic = [&](std::string_view name, std::string_view help, perf::Index index, unsigned unit) {
        out.family(name, "counter", help);
        for (const auto& [labels, counts] : ports) out.sample(labels, counts->at(index) * unit);
    };
    traffic("port_transmit_bytes_total", "Data sent.", perf::kSentWords, perf::kBytesPerWord);
    traffic("port_receive_bytes_total", "Data received.", perf::kReceivedWords, perf::kBytesPerWord);
    traffic("port_transmit_packets_total", "Packets sent.", perf::kSentPackets, 1);
    traffic("port_receive_packets_total", "Packets received.", perf::kReceivedPackets, 1);
    traffic("port_transmit_wait_total", "Ticks in which the port had data but no credits.", perf::kWait, 1);
}

}  // namespace

std::string metrics_text(const Status& status, PortMetrics ports) {
    Exposition out;
    add_manager(out, status);
    add_administration(out, status);
    add_missing(out, status);
    add_jobs(out, status);
    if (!status.snapshot) return out.take();
    add_fabric(out, status);
    add_virtual_ports(out, status.snapshot->fabric(), ports);
    add_adaptive_routing(out, status.snapshot->fabric());
    if (status.snapshot->tables()) add_routing(out, *status.snapshot->tables());
    if (!status.counters) return out.take();
    add_rounds(out, *status.snapshot, *status.counters);
    if (ports != PortMetrics::none) add_ports(out, status.snapshot->fabric(), *status.counters, ports);
    return out.take();
}

}  // namespace weft::web
