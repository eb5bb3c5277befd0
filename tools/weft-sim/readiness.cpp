#include "tools/weft-sim/readiness.hpp"

#include <map>

#include "base/error.hpp"
#include "mad/sa.hpp"

namespace weft::sim {
namespace {

constexpr Duration kPollInterval = 20ms;
constexpr Patience kProbePatience{200ms};

bool has_link(const Fabric& fabric, PortRef port) {
    return fabric[port].peer && fabric[port].state() != PortState::down;
}

/// A port that holds IsSM, the master's if one is known.
PortRef manager_port(const Fabric& fabric) {
    PortRef found;
    for (const PortRef port : fabric.end_ports()) {
        if (!fabric.can(port, capability::kIsSm)) continue;
        if (fabric[port].lid() != 0 && fabric[port].lid() == fabric[port].info[IB_PORT_SMLID_F]) return port;
        found = port;
    }
    return found;
}

/// Both ends of every working link that the manager can reach.
std::vector<PortRef> reachable_ports(const Fabric& fabric, PortRef start) {
    std::vector<PortRef> ports;
    std::vector<bool> crossed(fabric.nodes.size());
    if (start.number == 0 || has_link(fabric, start)) ports.push_back(start);
    if (has_link(fabric, start)) ports.push_back(fabric[start].peer);
    for (std::size_t next = 0; next < ports.size(); ++next) {
        const NodeId node = ports[next].node;
        if (!fabric[node].is_switch() || crossed[node]) continue;
        crossed[node] = true;
        for (const PortRef port : fabric.linked_ports(node))
            if (has_link(fabric, port)) ports.insert(ports.end(), {port, fabric[port].peer});
    }
    return ports;
}

enum class RouteResult : std::uint8_t { arrives, has_no_entry, is_broken };

/// `proven` has, for each switch, the last host that it was seen to reach.
RouteResult follow(const Network& network, NodeId from, PortRef host, std::vector<PortRef>& proven) {
    const Fabric& fabric = network.fabric();
    std::vector<NodeId> route;
    for (PortRef at{from}; at != host && proven[at.node] != host;) {
        const PortRef out{at.node, network.forward(at.node, fabric[host].lid())};
        if (out.number == kNoPort) return RouteResult::has_no_entry;
        if (out.number > fabric[at.node].port_count() || !has_link(fabric, out) || route.size() > Route::kMaxHops)
            return RouteResult::is_broken;
        route.push_back(at.node);
        at = fabric[out].peer;
    }
    for (const NodeId node : route) proven[node] = host;
    return RouteResult::arrives;
}

std::optional<std::string> missing_in_devices(const Network& network, PortRef manager) {
    const Fabric& fabric = network.fabric();
    if (!manager) return "no manager has opened a port";
    if (network.training()) return "a link is training";
    const std::vector<PortRef> ports = reachable_ports(fabric, manager);
    if (ports.empty()) return fmt::format("{} has no link", fabric.name(manager));
    std::vector<PortRef> hosts;
    // Each switch with a host, and whether it has any but its aggregation node.
    std::map<NodeId, bool> leaves;
    for (const PortRef port : ports) {
        if (fabric[port].state() != PortState::active) return fmt::format("{} is not Active", fabric.name(port));
        if (fabric[port.node].is_switch()) continue;
        hosts.push_back(port);
        if (const NodeId next = fabric[port].peer.node; fabric[next].is_switch())
            leaves[next] |= !fabric.is_aggregation_node(port);
    }
    std::vector<PortRef> proven(fabric.nodes.size());
    for (const PortRef host : hosts) {
        if (fabric[host].info[IB_PORT_SMLID_F] != fabric[manager].info[IB_PORT_SMLID_F])
            return fmt::format("{} has another SM LID", fabric.name(host));
        const bool runs_jobs = !fabric.is_aggregation_node(host);
        for (const auto& [leaf, has_job_hosts] : leaves) {
            const RouteResult route = follow(network, leaf, host, proven);
            // Up/down engines give an aggregation node, like its switch, only the routes that their rule allows.
            if (route == RouteResult::is_broken || (route == RouteResult::has_no_entry && runs_jobs && has_job_hosts))
                return fmt::format("{} has no route to {}", fabric[leaf].name(), fabric.name(host));
        }
    }
    return std::nullopt;
}

}  // namespace

void Readiness::await(Duration patience, Verdict verdict) {
    if (newcomers_.empty() && waiters_.empty()) timer_.start({}, [this] { check(); });
    newcomers_.push_back({scheduler_.now() + patience, std::move(verdict)});
}

void Readiness::check() {
    std::ranges::move(newcomers_, std::back_inserter(waiters_));
    newcomers_.clear();
    const PortRef manager = manager_port(network_.fabric());
    if (const auto missing = missing_in_devices(network_, manager)) return conclude(missing);
    query_sa(manager);
}

void Readiness::query_sa(PortRef from) {
    // An SA gives this to anybody, even under the enhanced trust model.
    const Mad query =
        Mad::request(MadClass::administration, Method::get, static_cast<std::uint16_t>(SaAttribute::class_port_info));
    client_.emplace(network_, from);
    const auto judge = [this](const Message& answer) {
        const bool is_served = !answer.timed_out && Mad::from(answer.mad).status() == status::kOk;
        conclude(is_served ? std::nullopt : std::optional<std::string>("the SA does not answer"));
    };
    const auto error = client_->send(client_->administrator(), query.bytes, kProbePatience, judge);
    if (error) conclude("the SA cannot be asked");
}

void Readiness::conclude(const std::optional<std::string>& missing) {
    std::vector<Waiter> done;
    std::vector<Waiter> still_waiting;
    for (Waiter& waiter : waiters_) {
        if (missing && scheduler_.now() < waiter.deadline)
            still_waiting.push_back(std::move(waiter));
        else
            done.push_back(std::move(waiter));
    }
    waiters_ = std::move(still_waiting);
    if (!waiters_.empty() || !newcomers_.empty()) timer_.start(kPollInterval, [this] { check(); });
    for (const Waiter& waiter : done) waiter.verdict(missing);
}

}  // namespace weft::sim
