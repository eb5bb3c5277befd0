#include "reports/traffic.hpp"

#include <cmath>

#include "model/hosts.hpp"
#include "model/lookup.hpp"
#include "model/route_spread.hpp"
#include "perf/link_words.hpp"
#include "reports/job_hosts.hpp"
#include "reports/job_reports.hpp"
#include "reports/link_reports.hpp"

namespace weft::control {
namespace {

/// A number for each port of the fabric.
class PortTally {
public:
    explicit PortTally(const Fabric& fabric) {
        for (const Node& node : fabric.nodes) counts_.emplace_back(node.is_switch() ? node.ports.size() : 0);
    }
    double& operator[](PortRef port) { return counts_[port.node][port.number]; }
    double operator[](PortRef port) const { return counts_[port.node][port.number]; }

private:
    std::vector<std::vector<double>> counts_;
};

using HostsBySwitch = std::map<NodeId, std::vector<PortRef>>;

HostsBySwitch by_first_switch(const Fabric& fabric, const std::vector<PortRef>& ports) {
    HostsBySwitch groups;
    for (const PortRef port : ports)
        if (const PortRef peer = fabric[port].peer; peer && fabric[peer.node].is_switch())
            groups[peer.node].push_back(port);
    return groups;
}

/// Each host sends one flow.
std::vector<RouteSpread::Source> sources_of(const HostsBySwitch& groups) {
    std::vector<RouteSpread::Source> sources;
    sources.reserve(groups.size());
    for (const auto& [first, hosts] : groups) sources.emplace_back(first, hosts.size());
    return sources;
}

bool spreads_anywhere(const Fabric& fabric) { return count_adaptive_switches(fabric).adaptive > 0; }

Json model_of(const Fabric& fabric) { return spreads_anywhere(fabric) ? Json(kSpreadModel) : Json(); }

/// A part of a flow counts as one, but a rounding error does not.
std::uint64_t whole_flows(double flows) { return static_cast<std::uint64_t>(std::ceil(flows - 1e-6)); }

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
    /// Those whose packets can pass, and the same with each counted by the share that does.
    std::uint64_t pairs = 0;
    double weighted_pairs = 0;
    std::set<PortRef> sources;
    std::set<PortRef> destinations;
};

/// The host pairs that leave by `exit`, or for port 0 by any port of that switch.
Users users_of(const Fabric& fabric, PortRef exit) {
    Users users;
    const std::vector<PortRef> hosts = host_ports(fabric);
    const routing::Forwarding lft = forwarding_of(fabric[exit.node]);
    if (!fabric[exit.node].is_switch()) {
        users = {hosts.size() - 1, static_cast<double>(hosts.size() - 1), {exit}, {hosts.begin(), hosts.end()}};
        users.destinations.erase(exit);
        return users;
    }
    HostsBySwitch groups = by_first_switch(fabric, hosts);
    const std::vector<RouteSpread::Source> sources = sources_of(groups);
    std::vector<bool> is_user(sources.size());
    RouteSpread spread(fabric);
    for (const PortRef host : hosts) {
        const Lid lid = fabric[host].lid();
        if (exit.number != 0 && !lft.sends(lid, exit.number)) continue;
        const std::vector<std::optional<double>> shares = spread.shares_through(sources, lid, exit);
        const std::uint64_t before = users.pairs;
        for (std::size_t i = 0; i < sources.size(); ++i) {
            const double pairs = sources[i].second - (fabric[host].peer.node == sources[i].first ? 1 : 0);
            if (!shares[i] || pairs == 0) continue;
            users.pairs += whole_flows(pairs);
            users.weighted_pairs += pairs * *shares[i];
            is_user[i] = true;
        }
        if (users.pairs > before) users.destinations.insert(host);
    }
    for (std::size_t i = 0; i < sources.size(); ++i)
        if (is_user[i]) users.sources.insert(groups[sources[i].first].begin(), groups[sources[i].first].end());
    if (exit.number != 0) users.sources.erase(fabric[exit].peer);
    return users;
}

/// A host with several ports sends from each to the same rail of its partner.
struct Job {
    std::vector<policy::JobHost> hosts;
    /// The ports that are up.
    std::vector<std::vector<PortRef>> rails;
    std::set<PortRef> ports;
    /// The hosts that have none.
    std::vector<std::string> down;
    unsigned mbps = 1;

    Job(const Snapshot& snapshot, std::vector<policy::JobHost> listed) : hosts(std::move(listed)) {
        rails = rails_of(snapshot, hosts);
        for (const std::vector<PortRef>& rail : rails) ports.insert(rail.begin(), rail.end());
        for (const PortRef port : ports) mbps = std::max(mbps, snapshot.fabric().rate(port).mbps());
        for (const policy::JobHost& host : hosts)
            if (std::ranges::none_of(host.ports, [&](Guid guid) { return bool(running_port(snapshot, guid)); }))
                down.push_back(printable(host.name));
    }

    std::size_t partners() const { return std::max<std::size_t>(hosts.size() - down.size(), 2) - 1; }
};

/// Unlike a job, a question is refused for a name that is not known.
std::vector<policy::JobHost> asked_hosts(const Request& request, const char* field) {
    const Fabric& fabric = request.subnet().fabric();
    std::vector<policy::JobHost> hosts = find_job_hosts(request.status, request.text(field)).hosts;
    for (const policy::JobHost& host : hosts) {
        if (!host.ports.empty()) continue;
        const Node& node = fabric[find_hosts(fabric, host.name).front().front().node];
        fail("{} is {}", node.name(), node.is_switch() ? "a switch" : "not the name of a host; give its port GUID");
    }
    return hosts;
}

PortTally all_to_all_flows(const Fabric& fabric, const Job& job) {
    PortTally flows(fabric);
    RouteSpread spread(fabric);
    for (const std::vector<PortRef>& rail : job.rails) {
        const std::vector<RouteSpread::Source> sources = sources_of(by_first_switch(fabric, rail));
        for (const PortRef host : rail)
            spread.follow(sources, fabric[host].lid(), [&](PortRef out, double amount) { flows[out] += amount; });
    }
    return flows;
}

/// The most flows that each link has at once, in any of the shifts that are tried.
PortTally shift_flows(const Fabric& fabric, const Job& job) {
    // A flow that is spread has hundreds of links to follow.
    const std::size_t shifts = std::min<std::size_t>(job.partners(), spreads_anywhere(fabric) ? 32 : 512);
    PortTally most(fabric);
    RouteSpread spread(fabric);
    for (std::size_t step = 0; step < shifts; ++step) {
        const std::size_t shift = 1 + step * job.partners() / shifts;
        PortTally flows(fabric);
        const auto add = [&](PortRef out, double amount) {
            flows[out] += amount;
            most[out] = std::max(most[out], flows[out]);
        };
        for (const std::vector<PortRef>& rail : job.rails) {
            for (std::size_t i = 0; i < rail.size(); ++i) {
                const std::array source{RouteSpread::Source{fabric[rail[i]].peer.node, 1}};
                spread.follow(source, fabric[rail[(i + shift) % rail.size()]].lid(), add);
            }
        }
    }
    return most;
}

/// From each host to the next in the list, and from the last to the first, on each rail that both have.
struct Ring {
    /// The first switch of each flow, and its destination.
    std::vector<std::pair<NodeId, Lid>> flows;
    /// Those with an end that is down.
    std::size_t lost = 0;

    Ring(const Snapshot& snapshot, const Job& job) {
        const Fabric& fabric = snapshot.fabric();
        for (std::size_t i = 0; i < job.hosts.size() && job.hosts.size() > 1; ++i) {
            const std::vector<Guid>& senders = job.hosts[i].ports;
            const std::vector<Guid>& receivers = job.hosts[(i + 1) % job.hosts.size()].ports;
            for (std::size_t rail = 0; rail < std::min(senders.size(), receivers.size()); ++rail) {
                const PortRef from = running_port(snapshot, senders[rail]);
                const PortRef to = running_port(snapshot, receivers[rail]);
                if (from && to)
                    flows.emplace_back(fabric[from].peer.node, fabric[to].lid());
                else if (senders[rail] != 0 && receivers[rail] != 0)
                    ++lost;
            }
        }
    }

    /// Calls `visit(flow, exit, share)` for each link that a flow may take.
    template <typename Visit>
    void follow(const Fabric& fabric, Visit visit) const {
        RouteSpread spread(fabric);
        for (std::size_t flow = 0; flow < flows.size(); ++flow) {
            const std::array source{RouteSpread::Source{flows[flow].first, 1}};
            spread.follow(source, flows[flow].second, [&](PortRef out, double share) { visit(flow, out, share); });
        }
    }
};

PortTally flows_of(const Snapshot& snapshot, const Job& job, std::string_view pattern) {
    const Fabric& fabric = snapshot.fabric();
    if (pattern == "shift") return shift_flows(fabric, job);
    if (pattern == "all-to-all") return all_to_all_flows(fabric, job);
    PortTally flows(fabric);
    Ring(snapshot, job).follow(fabric, [&](std::size_t, PortRef out, double share) { flows[out] += share; });
    return flows;
}

/// A flow collides if a link between switches carries it and, with it, more than one flow.
Json ring_figures(const Snapshot& snapshot, const Job& job, const PortTally& flows, const PortTally& other_flows) {
    const Ring ring(snapshot, job);
    std::set<std::size_t> colliding;
    ring.follow(snapshot.fabric(), [&](std::size_t flow, PortRef out, double share) {
        if (share > 0 && snapshot.fabric().is_trunk(out) && whole_flows(flows[out] + other_flows[out]) > 1)
            colliding.insert(flow);
    });
    return {{"flows", ring.flows.size()}, {"colliding_flows", colliding.size()}, {"lost_flows", ring.lost}};
}

}  // namespace

Json users_report(const Request& request) {
    const Snapshot& snapshot = request.routed_subnet();
    const Fabric& fabric = snapshot.fabric();
    const std::optional<HostedPort> hosted = find_virtual_port(fabric, request.text("link"));
    const PortRef port = hosted ? hosted->physical : find_link_or_switch(fabric, request.text("link"));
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
                              {"weighted_pairs", users.weighted_pairs},
                              {"sources", named_hosts(fabric, users.sources)},
                              {"destinations", named_hosts(fabric, users.destinations)}});
    }
    return {{"name", subject_name(snapshot, port)},
            {"hosts", named_hosts(fabric, all)},
            {"jobs", jobs_over(request.status, port)},
            {"directions", std::move(directions)},
            {"model", model_of(fabric)}};
}

Json contention_report(const Request& request) { return contention_on(request.routed_subnet(), request); }

Json contention_on(const Snapshot& snapshot, const Request& request) {
    const Fabric& fabric = snapshot.fabric();
    const std::string pattern = request.text_or("pattern", "all-to-all");
    if (pattern != "all-to-all" && pattern != "shift" && pattern != "ring")
        fail("expected the pattern all-to-all, shift or ring, not {}", quote(pattern));
    // In units of the link's rate, with every host sending at its own.
    const auto demand = [&](const Job& job, double flows, PortRef port) {
        const std::size_t flows_per_port = pattern == "all-to-all" ? job.partners() : 1;
        return flows / static_cast<double>(flows_per_port) * job.mbps / std::max(fabric.rate(port).mbps(), 1U);
    };
    const Job job(snapshot, asked_hosts(request, "hosts"));
    std::optional<Job> other;
    if (request.fields.contains("with")) other.emplace(snapshot, asked_hosts(request, "with"));
    const PortTally flows = flows_of(snapshot, job, pattern);
    const PortTally other_flows = other ? flows_of(snapshot, *other, pattern) : PortTally(fabric);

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
             {"flows", whole_flows(flows[port])},
             {"weighted_flows", flows[port]},
             {"other_flows", other ? Json(whole_flows(other_flows[port])) : Json()},
             {"demand", wanted},
             {"collides", wanted > 1.001}});
    Json report{{"pattern", pattern}, {"hosts", named_hosts(fabric, job.ports)}, {"dead_hosts", job.down}};
    if (pattern == "ring") report.update(ring_figures(snapshot, job, flows, other_flows));
    report["links"] = std::move(links);
    report["model"] = model_of(fabric);
    return report;
}

}  // namespace weft::control
