#include "reports/doctor.hpp"

#include "mad/adaptive.hpp"
#include "model/hosted_ports.hpp"
#include "model/hosts.hpp"
#include "reports/findings.hpp"
#include "state/key_memory.hpp"

namespace weft::control {
namespace {

std::vector<Guid> node_guids_of(const Fabric& fabric, const std::vector<PortRef>& ports) {
    std::set<Guid> guids;
    for (const PortRef port : ports) guids.insert(fabric[port.node].guid);
    return {guids.begin(), guids.end()};
}

void check_own_state(const Status& status, Findings& findings) {
    const bool is_master = status.state == SmState::master;
    const std::vector<Guid> own{status.port.guid};
    if (!status.obstacle.empty())
        findings.add(Severity::critical, "own_link_unusable", {status.obstacle, "", own});
    else if (!status.has_link)
        findings.add(Severity::critical, "own_link_down", {"the manager's port has no link", "check its cable", own});
    else if (is_master && !status.subnet_up)
        findings.add(Severity::critical, "subnet_not_up",
                     {"the subnet is not up: " + status.summary, "see weftctl events"});
    else if (!is_master)
        findings.add(
            Severity::note, "not_master",
            {"this manager is not the master: " + status.summary, "ask the master too; see weftctl managers", own});
    const routing::Tables* tables = status.snapshot ? status.snapshot->tables().get() : nullptr;
    const std::string loop = tables ? tables->verdict.credit_loop : "";
    if (!loop.empty())
        findings.add(
            Severity::critical, "credit_loop",
            {"the routing can deadlock: " + loop, "try weftctl what-if --engine auto, and drop allow_credit_loops"});
    for (const Problem& problem : status.problems) {
        const bool is_told = problem.text == status.obstacle || (!loop.empty() && problem.code == "credit_loop");
        if (!is_told) findings.add(Severity::warning, problem.code, {problem.text, "", problem.guids});
    }
    for (const auto& [engine, reason, hangs] : status.passed_over)
        findings.add(Severity::warning, "engine_passed_over",
                     {fmt::format("the engine {} was passed over: {}", engine, reason),
                      "mend that and run weftctl reroute, or change routing_engine"});
}

void check_other_managers(const Status& status, Findings& findings) {
    for (const PeerManager& peer : status.peers)
        if (!peer.answers)
            findings.add(
                Severity::warning, "manager_silent",
                {fmt::format("the manager on {} does not answer", peer.name), "restart or stop it", {peer.guid}});
    if (status.state != SmState::master) return;
    const auto is_standby = [](const PeerManager& peer) { return peer.answers && peer.state == SmState::standby; };
    if (std::ranges::none_of(status.peers, is_standby))
        findings.add(Severity::note, "no_standby", {"no standby would take over", "run weftd on a second host"});
    if (*status.steering == policy::Steering{}) return;
    for (const PeerManager& peer : status.peers)
        if (is_standby(peer) && peer.version.empty())
            findings.add(Severity::note, "standby_without_state",
                         {fmt::format("a takeover by {} would undo the drains and partition changes", peer.name),
                          "run this release of weftd there, with the same keys",
                          {peer.guid}});
}

void check_virtual_ports(const Status& status, Findings& findings) {
    if (!status.subnet_up || !status.settings->runs_virtual_ports()) return;
    const Fabric& fabric = status.snapshot->fabric();
    std::vector<HostedPort> idle = hosted_ports(fabric);
    std::erase_if(idle, [](const HostedPort& each) { return each.is_in_service; });
    findings.add_each(Severity::warning, "virtual_port_idle", idle, "virtual ports are not in service", "nodes",
                      [&](const HostedPort& each) {
                          return Finding{title_of(fabric, each) + " is not in service",
                                         "see weftctl status for the cause",
                                         {each.port->guid, fabric[each.physical.node].guid}};
                      });
}

/// The manager's problems have the causes, each with one switch.
void check_adaptive_routing(const Status& status, Findings& findings) {
    if (!status.settings->runs_adaptive_routing()) return;
    std::vector<const Node*> refused;
    std::vector<const Node*> unable;
    for (const Node& node : status.snapshot->fabric().nodes) {
        if (node.adaptive_refusal)
            refused.push_back(&node);
        else if (node.is_switch() && node.ar_info && ar_info::kGroupCapacity.read(node.ar_info->bytes) == 0)
            unable.push_back(&node);
    }
    const auto name_all = [&](FindingCode code, const std::vector<const Node*>& nodes, std::string_view why,
                              const char* advice) {
        if (nodes.empty()) return;
        std::vector<std::string> names;
        std::vector<Guid> guids;
        for (const Node* node : nodes) {
            names.push_back(node->name());
            guids.push_back(node->guid);
        }
        std::ranges::sort(names, NaturalOrder{});
        findings.add(
            Severity::note, code,
            {fmt::format("these switches {}: {}", why, join_some(names, Findings::kMostOfAKind)), advice, guids});
    };
    name_all("adaptive_refused", refused, "offer adaptive routing, and are left static",
             "see weftctl status for the cause");
    name_all("adaptive_unsupported", unable, "have no adaptive routing, and stay static", "");
}

void check_host_names(const Fabric& fabric, Findings& findings) {
    std::vector<PortRef> unnamed = host_ports(fabric);
    const HostNames names(fabric);
    std::erase_if(unnamed, [&](PortRef port) { return !names.brief(fabric[port.node]).empty(); });
    if (unnamed.empty()) return;
    findings.add(
        Severity::note, "unnamed_hosts",
        {fmt::format("{} adapter ports do not carry a host's name: {}", unnamed.size(), some_names(fabric, unnamed)),
         "run rdma-ndd on their hosts, or set node_name_map_name", node_guids_of(fabric, unnamed)});
}

void check_m_keys(const Fabric& fabric, Findings& findings) {
    std::vector<PortRef> locked = fabric.end_ports();
    std::erase_if(locked, [&](PortRef port) { return !fabric[port].known || held_m_key(fabric[port]); });
    if (locked.empty()) return;
    findings.add(Severity::warning, "m_key_unknown",
                 {fmt::format("{} ports have an M_Key that this manager does not know, so it cannot write to them: {}",
                              locked.size(), some_names(fabric, locked)),
                  "give it the m_key and m_key_per_port of the manager that set them, or that manager's guid2mkey",
                  node_guids_of(fabric, locked)});
}

}  // namespace

Json doctor_report(const Request& request) {
    const Status& status = request.status;
    Findings findings;
    check_own_state(status, findings);
    check_other_managers(status, findings);
    if (status.snapshot) {
        check_counters(status, findings);
        check_hardware(status, findings);
        check_links(status, findings);
        check_virtual_ports(status, findings);
        check_adaptive_routing(status, findings);
        check_host_names(status.snapshot->fabric(), findings);
        check_m_keys(status.snapshot->fabric(), findings);
    }
    for (const auto& [problem, advice] : status.exposures)
        findings.add(Severity::note, "exposure", {std::string(problem), std::string(advice)});
    return findings.report();
}

}  // namespace weft::control
