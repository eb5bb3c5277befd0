#include "sim/virtual_ports.hpp"

#include "base/error.hpp"
#include "model/virtual_ports.hpp"
#include "sim/adapter.hpp"
#include "sim/traps.hpp"

namespace weft::sim {
namespace {

constexpr std::size_t kLongestVNodeDescription = 64;

VirtualHardware& hardware_for_vports(World& world, PortRef port) {
    std::optional<VirtualHardware>& hardware = world.hardware(port).virtualization;
    if (!hardware) fail("{} cannot have virtual ports; give the topology vports=N", world.fabric.name(port));
    return *hardware;
}

VirtualFunction& existing_function(World& world, PortRef port, std::uint16_t index) {
    VirtualFunctions& functions = hardware_for_vports(world, port).functions;
    if (!functions.contains(index)) fail("{} has no virtual port {}", world.fabric.name(port), index);
    return functions.at(index);
}

void check_description(const std::string& description) {
    if (description.size() > kLongestVNodeDescription)
        fail("a description has at most {} bytes", kLongestVNodeDescription);
}

void forget_configuration(VirtualFunction& function) {
    function.state = PortState::down;
    function.lid = 0;
    function.pkeys = {kDefaultPKey};
    function.pkey_violations = 0;
}

bool are_vports_up(World& world, PortRef port) {
    return world.hardware(port).virtualization->is_enabled && world.fabric[port].state() != PortState::down;
}

/// It has a part for the port and one for the index, so it is the same in every run.
Guid invented_guid(const World& world, PortRef port, std::uint16_t index) {
    return Guid{0x06} << 56 | Guid{port.node} << 32 | Guid{port.number} << 24 | index |
           (world.fabric[port].guid & 0xff) << 16;
}

}  // namespace

void install_virtual_ports(World& world, PortRef port) {
    const std::shared_ptr<const Virtualization>& given = world.fabric[port].virtualization;
    if (!given) return;
    VirtualHardware& hardware = world.hardware(port).virtualization.emplace();
    hardware.cap = bytes_at(0, 2).read(given->info.bytes);
    hardware.is_enabled = (given->info.bytes[4] & 0x80) != 0;
    for (const VirtualPort& listed : given->ports) {
        VirtualFunction& function = hardware.functions[listed.index];
        function = {listed.guid,      listed.node_guid,    listed.description,  listed.needs_lid,
                    listed.lid_index, listed.capabilities, listed.partition_cap};
        function.lid = listed.lid;
        if (listed.pkeys) function.pkeys = *listed.pkeys;
        hardware.cap = std::max(hardware.cap, listed.index);
    }
}

void settle_virtual_ports(World& world, PortRef port) {
    std::optional<VirtualHardware>& hardware = world.hardware(port).virtualization;
    if (!hardware) return;
    if (world.fabric[port].state() == PortState::down && world.behaviour(port).link_loss_disables_virtualization)
        hardware->is_enabled = false;
    const bool is_up = are_vports_up(world, port);
    if (is_up == (hardware->own_state != PortState::down)) return;
    hardware->own_state = is_up ? PortState::init : PortState::down;
    for (auto& [index, function] : hardware->functions) function.state = hardware->own_state;
    report_virtual_change(world, port);
}

void report_virtual_change(World& world, PortRef port) {
    world.hardware(port).virtualization->has_state_change = true;
    if (are_vports_up(world, port)) renew_trap(world, port, kVirtualStateChangeTrap);
    tell_drivers(world, port.node);
}

void reset_virtual_ports(World& world, PortRef port) {
    std::optional<VirtualHardware>& hardware = world.hardware(port).virtualization;
    if (!hardware) return;
    hardware->is_enabled = false;
    hardware->has_state_change = false;
    hardware->own_state = PortState::down;
    for (auto& [index, function] : hardware->functions) forget_configuration(function);
}

void run_virtual_ports(World& world, PortRef port) {
    std::optional<VirtualHardware>& hardware = world.hardware(port).virtualization;
    if (!hardware || !are_vports_up(world, port)) return;
    hardware->own_state = PortState::active;
    for (auto& [index, function] : hardware->functions)
        if (!function.needs_lid || function.lid != 0) function.state = PortState::active;
}

std::uint16_t add_virtual_port(World& world, PortRef port, VirtualFunction function, std::uint16_t index) {
    VirtualHardware& hardware = hardware_for_vports(world, port);
    check_description(function.description);
    unsigned place = std::max<unsigned>(index, 1);
    while (index == 0 && place <= hardware.cap && hardware.functions.contains(place)) ++place;
    if (place > hardware.cap) fail("{} has no virtual port above {}", world.fabric.name(port), hardware.cap);
    if (hardware.functions.contains(place)) fail("{} already has virtual port {}", world.fabric.name(port), place);

    if (function.guid == 0) function.guid = invented_guid(world, port, ++hardware.inventions);
    if (function.node_guid == 0) function.node_guid = function.guid;
    forget_configuration(function);
    function.reregistrations = 0;
    if (are_vports_up(world, port)) function.state = PortState::init;
    hardware.functions.emplace(place, std::move(function));
    report_virtual_change(world, port);
    return place;
}

VirtualFunction remove_virtual_port(World& world, PortRef port, std::uint16_t index) {
    VirtualFunction function = existing_function(world, port, index);
    world.hardware(port).virtualization->functions.erase(index);
    report_virtual_change(world, port);
    return function;
}

void rename_virtual_port(World& world, PortRef port, std::uint16_t index, std::string description) {
    check_description(description);
    VirtualFunction& function = existing_function(world, port, index);
    function.description = std::move(description);
    if (function.state != PortState::down) raise_trap(world, port, kVirtualLocalChangeTrap, index);
}

bool is_open(const World& world, PortRef port, std::uint16_t vport) {
    if (vport != 0) {
        const VirtualFunction* function = world.function(port, vport);
        return function && function->state == PortState::active;
    }
    const std::optional<VirtualHardware>& hardware = world.hardware(port).virtualization;
    return !hardware || !hardware->is_enabled || hardware->own_state == PortState::active ||
           !world.behaviour(port).index_0_gates_port;
}

bool is_administrator_gid(const World& world, PortRef port, const GidBytes& gid) {
    return bytes_at(8, 8).read(gid) == kAdministratorGuid &&
           bytes_at(0, 8).read(gid) == world.fabric[port].info.wide(IB_PORT_GID_PREFIX_F);
}

std::optional<std::uint16_t> receiving_vport(const World& world, PortRef port, const Packet& packet) {
    const Lid lid = packet.destination_lid;
    std::optional<std::uint16_t> owner;
    for (const auto& [index, function] : world.functions(port)) {
        if (function.state != PortState::active || world.lid_of(port, index) != lid) continue;
        if (packet.global && packet.global->gid == world.gid(port, 0, index)) return index;
        if (function.needs_lid) owner = index;
    }
    if (!owner || world.is_physical_lid(port, lid)) return 0;
    // A virtual function has no QP0.
    return packet.mad.is_smp() ? std::nullopt : owner;
}

}  // namespace weft::sim
