#include "daemon/backend.hpp"

#include "base/error.hpp"
#include "sim/network.hpp"
#include "sim/sim_transport.hpp"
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

std::shared_ptr<Transport> make_transport(const std::optional<std::string>& simulate, Guid guid, Scheduler& scheduler) {
    if (!simulate) return std::make_shared<UmadTransport>(choose_port(list_host_ports(), guid), scheduler);
    Fabric hardware = load_topology(*simulate);
    const PortRef port = simulated_port(hardware, guid);
    const auto simulation = std::make_shared<Simulation>(std::move(hardware), port, scheduler);
    return {simulation, &simulation->transport};
}

}  // namespace weft
