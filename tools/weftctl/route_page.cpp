#include "tools/weftctl/route_page.hpp"

#include <cstring>
#include <fstream>

#include "base/error.hpp"
#include "web/standalone_page.hpp"

namespace weft::ctl {
namespace {

/// The cables that the routes may use are up. The others, failed or cut off, are down.
Fabric as_planned(const Subject& subject, const Trial& trial) {
    Fabric fabric = *subject.intact;
    const routing::Network& network = trial.outcome.tables ? *trial.outcome.tables->network : *subject.network;
    for (Node& node : fabric.nodes)
        for (Port& port : node.ports) set_state(port.info, PortState::down);
    const auto bring_up = [&](std::uint32_t number, std::uint8_t port_number) {
        const PortRef port{fabric.find(network.switches[number].guid), port_number};
        const PortRef far_end = port_number == 0 ? port : fabric[port].peer;
        for (const PortRef end : {port, far_end}) set_state(fabric[end].info, PortState::active);
        return far_end;
    };
    for (const PortRef port : fabric.end_ports()) fabric[port].info.set(IB_PORT_LID_F, 0);
    for (const weft_link& link : network.links) bring_up(link.from, link.port);
    for (const weft_endpoint& endpoint : network.endpoints)
        fabric[bring_up(endpoint.attached_to, endpoint.port)].info.set(IB_PORT_LID_F, endpoint.lid);
    return fabric;
}

}  // namespace

void write_page(const std::string& path, const Subject& subject, const Trial& trial) {
    Status status;
    status.snapshot = std::make_shared<Snapshot>(as_planned(subject, trial), trial.outcome.tables);
    status.subnet_up = trial.is_proved();
    status.summary = trial.is_proved() ? "Planned and proved" : "No routing was proved";
    if (!trial.is_proved())
        for (const auto& [engine, reason, hangs] : trial.outcome.passed_over)
            status.problems.emplace_back(fmt::format("{}: {}", engine, reason));
    if (subject.hosts_cut_off > 0)
        status.problems.emplace_back(fmt::format("hosts that are cut off: {}", subject.hosts_cut_off));
    std::ofstream file(path, std::ios::binary);
    file << web::standalone_page(status) << std::flush;
    if (!file) fail("cannot write {}: {}", path, std::strerror(errno));
}

}  // namespace weft::ctl
