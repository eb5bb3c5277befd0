#include "tools/weft-sim/faults.hpp"

#include <charconv>
#include <variant>

#include "base/text.hpp"
#include "model/lookup.hpp"
#include "tools/weft-sim/vport_commands.hpp"

namespace weft::sim {
namespace {

template <typename Owner>
struct FaultKey {
    std::string_view name;
    std::variant<bool Owner::*, unsigned Owner::*, double Owner::*, Duration Owner::*> field;
};

constexpr std::array<FaultKey<Behaviour>, 17> kDeviceKeys{{
    {"silent", &Behaviour::silent},
    {"ignores_sets", &Behaviour::ignores_sets},
    {"refuses_sets", &Behaviour::refuses_sets},
    {"forgets_sets", &Behaviour::forgets_sets},
    {"ignores_counter_queries", &Behaviour::ignores_counter_queries},
    {"busy_replies", &Behaviour::busy_replies},
    {"sends_traps", &Behaviour::sends_traps},
    {"service_time", &Behaviour::service_time},
    {"vl15_buffer", &Behaviour::vl15_buffer},
    {"refuses_sl2vl", &Behaviour::refuses_sl2vl},
    {"refuses_vl_arbitration", &Behaviour::refuses_vl_arbitration},
    {"rejects_arbitration_port", &Behaviour::rejects_arbitration_port},
    {"wildcard_sl2vl_time", &Behaviour::wildcard_sl2vl_time},
    {"failing_port", &Behaviour::failing_port},
    {"needs_top_before_blocks", &Behaviour::needs_top_before_blocks},
    {"needs_down_for_mtu_and_vls", &Behaviour::needs_down_for_mtu_and_vls},
    {"garbles_lid_0", &Behaviour::garbles_lid_0},
}};

constexpr std::array<FaultKey<Conditions>, 9> kWireKeys{{
    {"loss", &Conditions::loss},
    {"repeat", &Conditions::repeat},
    {"delay", &Conditions::delay},
    {"delay_time", &Conditions::delay_time},
    {"reorder", &Conditions::reorder},
    {"reorder_time", &Conditions::reorder_time},
    {"trap_loss", &Conditions::trap_loss},
    {"load", &Conditions::load},
    {"training_time", &Conditions::training_time},
}};

double decimal(std::string_view text, double most, std::string_view expected) {
    double value = -1;
    if (std::from_chars(text.begin(), text.end(), value).ptr != text.end() || !(value >= 0 && value <= most))
        fail("expected {}, not {}", expected, quote(text));
    return value;
}

void assign(bool& field, const std::string& text) {
    if (text != "on" && text != "off") fail("expected on or off, not {}", quote(text));
    field = text == "on";
}

void assign(unsigned& field, const std::string& text) {
    const auto number = parse_number(text, 10);
    if (!number || *number > 1'000'000) fail("expected a number from 0 to 1000000, not {}", quote(text));
    field = *number;
}

void assign(double& field, const std::string& text) { field = decimal(text, 1, "a probability from 0 to 1"); }

void assign(Duration& field, const std::string& text) {
    const std::chrono::duration<double> seconds(decimal(text, 3600, "seconds from 0 to 3600"));
    field = std::chrono::duration_cast<Duration>(seconds);
}

std::vector<FaultKey<Behaviour>> device_keys() {
    std::vector keys(kDeviceKeys.begin(), kDeviceKeys.end());
    for (const NamedQuirk& quirk : all_quirks())
        keys.push_back({quirk.name, static_cast<bool Behaviour::*>(quirk.flag)});
    return keys;
}

template <typename Owner, typename Keys>
Owner adjusted(Owner owner, const Keys& keys, std::span<const std::string> settings) {
    for (const std::string& setting : settings) {
        const std::size_t equals = setting.find('=');
        const std::string name = lower_case(setting.substr(0, equals));
        const auto key = std::ranges::find(keys, name, &FaultKey<Owner>::name);
        if (key == keys.end() || equals == std::string::npos) {
            Words names;
            for (const FaultKey<Owner>& known : keys) names.emplace_back(known.name);
            fail("expected KEY=VALUE, not {}; the keys are {}", quote(setting), join(names, ", "));
        }
        std::visit([&](auto field) { assign(owner.*field, lower_case(setting.substr(equals + 1))); }, key->field);
    }
    return owner;
}

}  // namespace

std::string Faults::apply(const std::string& command, const Words& operands) {
    if (is_vport_command(command))
        return run_vport_command(network_, command, socket_named(operands.at(0)), std::span(operands).subspan(1));
    change_hardware(command, operands);
    return {};
}

void Faults::change_hardware(const std::string& command, const Words& operands) {
    const std::string& first = operands.at(0);
    if (command == "cut") return cut(socket_named(first));
    if (command == "restore") return restore(socket_named(first));
    if (command == "plug") return plug(socket_named(first), socket_named(operands.at(1)));
    if (command == "trap") return raise_trap(first, operands.at(1));
    if (command == "errors")
        return network_.set_error_rate(socket_named(first), decimal(operands.at(1), 1e9, "errors a second"));
    if (command == "wire") {
        network_.conditions() = adjusted(network_.conditions(), kWireKeys, operands);
        return;
    }
    const NodeId node = find_node(network_.fabric(), first);
    if (command == "reboot") return network_.reboot(node);
    if (command == "power-off") return network_.power_off(node);
    if (command == "power-on") return network_.power_on(node);
    if (command == "adaptive-routing") {
        if (!network_.fabric()[node].is_switch()) fail("{} is not a switch", network_.fabric()[node].name());
        return network_.enable_adaptive_routing(node);
    }
    if (command != "fault") fail("unknown command {}", quote(command));
    network_.behaviour(node) = adjusted(network_.behaviour(node), device_keys(), std::span(operands).subspan(1));
}

/// A node with one port needs no number.
PortRef Faults::socket_named(const std::string& text) const {
    const Fabric& fabric = network_.fabric();
    if (const auto port = find_numbered_port(fabric, text)) {
        if (port->number == 0) fail("port 0 takes no cable");
        return *port;
    }
    const NodeId node = find_node(fabric, text);
    if (fabric[node].port_count() != 1) fail("{} has several ports; say {}:PORT", fabric[node].name(), printable(text));
    return {node, 1};
}

void Faults::cut(PortRef port) {
    const PortRef peer = network_.fabric()[port].peer;
    if (!peer) fail("{} has no cable", network_.fabric().name(port));
    pulled_[port] = peer;
    pulled_[peer] = port;
    network_.cut(port);
}

void Faults::restore(PortRef port) {
    if (!pulled_.contains(port)) fail("no cable was cut at {}", network_.fabric().name(port));
    plug(port, pulled_.at(port));
}

void Faults::plug(PortRef a, PortRef b) {
    if (a == b) fail("a cable needs two ports");
    for (const PortRef port : {a, b})
        if (network_.fabric()[port].peer) fail("{} already has a cable", network_.fabric().name(port));
    network_.plug(a, b);
}

void Faults::raise_trap(const std::string& place, const std::string& number) {
    const auto trap = parse_number(number, 10);
    if (!trap || *trap > 0xffff) fail("expected a trap's number, not {}", quote(number));
    const auto port = find_numbered_port(network_.fabric(), place);
    const PortRef source = port ? *port : find_end_port(network_.fabric(), place);
    if (source.number == 0 && !network_.fabric()[source.node].is_switch()) fail("only a switch has a port 0");
    network_.raise_trap(source, *trap);
}

}  // namespace weft::sim
