#include "reports/traffic.hpp"

#include "model/hosts.hpp"
#include "perf/link_words.hpp"
#include "reports/link_reports.hpp"

namespace weft::control {
namespace {

/// A number for each port of the fabric.
class PortTally {
public:
    explicit PortTally(const Fabric& fabric) {
        for (const Node& node : fabric.nodes) counts_.emplace_back(node.is_switch() ? node.ports.size() : 0);
    }
    std::uint64_t& operator[](PortRef port) { return counts_[port.node][port.number]; }
    std::uint64_t operator[](PortRef port) const { return counts_[port.node][port.number]; }

private:
    std::vector<std::vector<std::uint64_t>> counts_;
};

/// Calls `visit` with each switch port whose cable a packet for `lid` takes, from the switch `from` on.
template <typename Visit>
void for_each_exit(const Fabric& fabric, NodeId from, Lid lid, Visit visit) {
    walk_route(fabric, {from, 0}, lid, [&](const Hop& hop) {
        if (hop.out != 0) visit(PortRef{hop.node, hop.out});
        return true;
    });
}

using HostsBySwitch = std::map<NodeId, std::vector<PortRef>>;

HostsBySwitch by_first_switch(const Fabric& fabric, const std::vector<PortRef>& ports) {
    HostsBySwitch groups;
    for (const PortRef port : ports)
        if (const PortRef peer = fabric[port].peer; peer && fabric[peer.node].is_switch())
            groups[peer.node].push_back(port);
    return groups;
}

Json named_hosts(const Fabric& fabric, const std::set<PortRef>& ports) {
    std::vector<std::pair<std::string, Guid>> hosts;
    hosts.reserve(ports.size());
    for (const PortRef port : ports) hosts.emplace_back(fabric[port.node].name(), fabric[port].guid);
    std::ranges::sort(hosts, NaturalOrder{}, &std::pair<std::string, Guid>::first);
    Json list = Json::array();
    for (const auto& [name, guid] : hosts) list.push_back({{"name", name}, {"guid", guid_text(guid)}});
    return list;
}

struct Users {
    std::uint64_t pairs = 0;
    std::set<PortRef> sources;
    std::set<PortRef> destinations;
};

/// The host pairs that leave by `exit`, or for port 0 by any port of that switch.
Users users_of(const Fabric& fabric, PortRef exit) {
    Users users;
    const std::vector<PortRef> hosts = host_ports(fabric);
    const routing::Forwarding lft = forwarding_of(fabric[exit.node]);
    if (!fabric[exit.node].is_switch()) {
        users = {hosts.size() - 1, {exit}, {hosts.begin(), hosts.end()}};
        users.destinations.erase(exit);
        return users;
    }
    for (const auto& [first, sources] : by_first_switch(fabric, hosts)) {
        const std::uint64_t before = users.pairs;
        for (const PortRef host : hosts) {
            const Lid lid = fabric[host].lid();
            if (exit.number != 0 && !lft.sends(lid, exit.number)) continue;
            bool passes = false;
            for_each_exit(fabric, first, lid, [&](PortRef out) { passes |= out.node == exit.node; });
            const std::size_t pairs = passes ? sources.size() - (fabric[host].peer.node == first ? 1 : 0) : 0;
            users.pairs += pairs;
            if (pairs > 0) users.destinations.insert(host);
        }
        if (users.pairs > before) users.sources.insert(sources.begin(), sources.end());
    }
    if (exit.number != 0) users.sources.erase(fabric[exit].peer);
    return users;
}

/// A host with several ports sends from each to the same rail of its partner.
struct Job {
    std::vector<std::vector<PortRef>> rails;
    std::set<PortRef> ports;
    std::size_t hosts = 0;
    unsigned mbps = 1;

    Job(const Fabric& fabric, const std::string& list) {
        for (const std::vector<PortRef>& host : find_hosts(fabric, list)) {
            if (fabric[host.front().node].is_switch()) fail("{} is a switch", fabric[host.front().node].name());
            rails.resize(std::max(rails.size(), host.size()));
            for (std::size_t rail = 0; rail < host.size(); ++rail) rails[rail].push_back(host[rail]);
            ports.insert(host.begin(), host.end());
            mbps = std::max(mbps, fabric.rate(host.front()).mbps());
            ++hosts;
        }
    }
};

PortTally all_to_all_flows(const Fabric& fabric, const Job& job) {
    PortTally flows(fabric);
    for (const std::vector<PortRef>& rail : job.rails)
        for (const auto& [first, sources] : by_first_switch(fabric, rail))
            for (const PortRef host : rail)
                for_each_exit(fabric, first, fabric[host].lid(),
                              [&flows, count = sources.size()](PortRef out) { flows[out] += count; });
    return flows;
}

/// The most flows that each link has at once, in any of the shifts that are tried.
PortTally shift_flows(const Fabric& fabric, const Job& job) {
    constexpr std::size_t kMostShifts = 512;
    PortTally most(fabric);
    const std::size_t shifts = std::min(job.hosts - 1, kMostShifts);
    for (std::size_t step = 0; step < shifts; ++step) {
        const std::size_t shift = 1 + step * (job.hosts - 1) / shifts;
        PortTally flows(fabric);
        for (const std::vector<PortRef>& rail : job.rails)
            for (std::size_t i = 0; i < rail.size(); ++i)
                for_each_exit(fabric, fabric[rail[i]].peer.node, fabric[rail[(i + shift) % rail.size()]].lid(),
                              [&](PortRef out) {
                                  ++flows[out];
                                  most[out] = std::max(most[out], flows[out]);
                              });
    }
    return most;
}

}  // namespace

Json users_report(const Request& request) {
    const Snapshot& snapshot = request.routed_subnet();
    const Fabric& fabric = snapshot.fabric();
    const PortRef port = find_link_or_switch(fabric, request.text("link"));
    if (port.number != 0 && !fabric[port].peer) fail("{} has no link", fabric.name(port));
    Json directions = Json::array();
    std::set<PortRef> all;
    for (const PortRef exit : {port, fabric[port].peer}) {
        if (!exit) continue;
        const Users users = users_of(fabric, exit);
        all.insert(users.sources.begin(), users.sources.end());
        all.insert(users.destinations.begin(), users.destinations.end());
        directions.push_back({{"name", exit.number ? "out of " + perf::end_name(snapshot, exit) : "through it"},
                              {"from", link_end(fabric, exit)},
                              {"pairs", users.pairs},
                              {"sources", named_hosts(fabric, users.sources)},
                              {"destinations", named_hosts(fabric, users.destinations)}});
    }
    return {{"name", subject_name(snapshot, port)},
            {"hosts", named_hosts(fabric, all)},
            {"directions", std::move(directions)}};
}

Json contention_report(const Request& request) {
    const Snapshot& snapshot = request.routed_subnet();
    const Fabric& fabric = snapshot.fabric();
    const std::string pattern = request.text_or("pattern", "all-to-all");
    if (pattern != "all-to-all" && pattern != "shift")
        fail("expected the pattern all-to-all or shift, not {}", quote(pattern));
    const auto count_flows = pattern == "shift" ? shift_flows : all_to_all_flows;
    // In units of the link's rate, with every host sending at its own.
    const auto demand = [&](const Job& job, std::uint64_t flows, PortRef port) {
        const std::size_t flows_per_port = pattern == "shift" ? 1 : std::max<std::size_t>(job.hosts - 1, 1);
        return static_cast<double>(flows) / static_cast<double>(flows_per_port) * job.mbps /
               std::max(fabric.rate(port).mbps(), 1U);
    };
    const Job job(fabric, request.text("hosts"));
    const std::optional<Job> other =
        request.fields.contains("with") ? std::optional(Job(fabric, request.text("with"))) : std::nullopt;
    const PortTally flows = count_flows(fabric, job);
    const PortTally other_flows = other ? count_flows(fabric, *other) : PortTally(fabric);

    std::vector<std::pair<double, PortRef>> used;
    for (NodeId node = 0; node < fabric.nodes.size(); ++node)
        for (const PortRef port : fabric.linked_ports(node))
            if (fabric.is_trunk(port) && flows[port] > 0)
                used.emplace_back(
                    demand(job, flows[port], port) + (other ? demand(*other, other_flows[port], port) : 0), port);
    std::ranges::stable_sort(used, std::greater(), &std::pair<double, PortRef>::first);
    Json links = Json::array();
    for (const auto& [wanted, port] : used)
        links.push_back(
            {{"name", perf::end_name(snapshot, port) + " -> " + perf::end_name(snapshot, fabric[port].peer)},
             {"from", link_end(fabric, port)},
             {"to", link_end(fabric, fabric[port].peer)},
             {"flows", flows[port]},
             {"other_flows", other ? Json(other_flows[port]) : Json()},
             {"demand", wanted},
             {"collides", wanted > 1.001}});
    return {{"pattern", pattern}, {"hosts", named_hosts(fabric, job.ports)}, {"links", std::move(links)}};
}

}  // namespace weft::control
