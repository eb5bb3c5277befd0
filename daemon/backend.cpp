#include "daemon/backend.hpp"

#include <nlohmann/json.hpp>

#include "base/error.hpp"
#include "capture/capture.hpp"
#include "control/places.hpp"
#include "sim/network.hpp"
#include "sim/sim_transport.hpp"
#include "topology/captured_fabric.hpp"
#include "topology/topology.hpp"
#include "umad/port_choice.hpp"
#include "umad/umad_transport.hpp"

namespace weft {
namespace {

struct Simulation {
    Simulation(Fabric hardware, PortRef port, Scheduler& scheduler)
        : network(std::move(hardware), scheduler), transport(network, port) {}

    sim::Network network;
    sim::SimTransport transport;
};

PortRef simulated_port(const Fabric& fabric, Guid guid) {
    if (guid == 0) return fabric.local;
    for (const PortRef port : fabric.end_ports())
        if (fabric[port].guid == guid) return port;
    fail("no port of the simulated fabric has GUID {:#018x}", guid);
}

}  // namespace

void prepare_replay(config::CommandLine& line) {
    if (!line.simulate || !names_capture(*line.simulate)) return;
    const auto places = control::Places::of_simulation();
    places.prepare();
    const std::string file = unpack_capture(parse_capture(read_text_file(*line.simulate, kLargestCapture)),
                                            *line.simulate, places.state_directory);
    if (!line.config_file) line.config_file = file;
}

std::vector<Guid> named_ports(const Settings& settings) {
    if (settings.guid == 0) return {};
    std::vector<Guid> guids{settings.guid};
    std::ranges::copy(settings.spare_guids, std::back_inserter(guids));
    return guids;
}

std::shared_ptr<Transport> make_transport(const std::optional<std::string>& simulate, const std::vector<Guid>& guids,
                                          Scheduler& scheduler) {
    if (!simulate) {
        const std::vector<HostPort> ports = list_host_ports();
        const LocalPort chosen = choose_port(ports, guids);
        return std::make_shared<UmadTransport>(chosen, scheduler, gsi_side(ports, chosen));
    }
    Fabric hardware = load_topology(*simulate);
    const PortRef port = simulated_port(hardware, guids.empty() ? 0 : guids.front());
    const auto simulation = std::make_shared<Simulation>(std::move(hardware), port, scheduler);
    // Gives the counters something to show.
    simulation->network.conditions().load = 0.4;
    if (std::ranges::any_of(simulation->network.fabric().nodes, [](const Node& node) { return node.lft != nullptr; }))
        simulation->network.run_as_found();
    return {simulation, &simulation->transport};
}

}  // namespace weft
