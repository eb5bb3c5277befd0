#include "tools/weft-sim/vport_commands.hpp"

#include "base/text.hpp"

namespace weft::sim {
namespace {

std::uint16_t vport_index(const std::string& text, unsigned least) {
    const auto index = parse_number(text, 10);
    if (!index || *index < least || *index > 0xffff)
        fail("expected an index from {} to 65535, not {}", least, quote(text));
    return *index;
}

std::string add_vport(Network& network, PortRef port, std::span<const std::string> settings) {
    VirtualFunction function;
    std::uint16_t index = 0;
    for (const std::string& setting : settings) {
        const std::size_t equals = setting.find('=');
        const std::string key = equals == std::string::npos ? "" : lower_case(setting.substr(0, equals));
        const std::string value = setting.substr(equals + 1);
        if (key == "index") {
            index = vport_index(value, 1);
        } else if (key == "guid") {
            function.guid = parse_number(value, 16).value_or(0);
            if (function.guid == 0) fail("{} is not a GUID; give up to 16 hexadecimal digits", quote(value));
        } else if (key == "name") {
            function.description = value;
        } else if (key == "lid_of") {
            function.needs_lid = false;
            function.lid_index = vport_index(value, 0);
        } else {
            fail("expected KEY=VALUE, not {}; the keys are index, guid, name, lid_of", quote(setting));
        }
    }
    index = network.add_virtual_port(port, std::move(function), index);
    return fmt::format("{} {}\n", index, guid_text(network.virtual_ports(port).at(index).guid));
}

std::string list_vports(const Network& network, PortRef port) {
    std::string text;
    for (const auto& [index, function] : network.virtual_ports(port)) {
        const char* state = function.state == PortState::init ? "Init" : "Down";
        if (function.state == PortState::active) state = "Active";
        std::vector<std::string> keys;
        for (const std::uint16_t key : function.pkeys)
            if (key != 0) keys.push_back(fmt::format("{:#06x}", key));
        text += fmt::format("{} {} {} lid {} pkeys {} {}\n", index, guid_text(function.guid), state,
                            network.virtual_lid(port, index), keys.empty() ? "none" : join(keys, ","),
                            quote(function.description));
    }
    return text;
}

}  // namespace

bool is_vport_command(std::string_view command) { return command == "vports" || command.ends_with("-vport"); }

std::string run_vport_command(Network& network, std::string_view command, PortRef port,
                              std::span<const std::string> operands) {
    if (command == "vports") return list_vports(network, port);
    if (command == "add-vport") return add_vport(network, port, operands);
    const std::uint16_t index = vport_index(operands[0], 1);
    if (command == "remove-vport")
        network.remove_virtual_port(port, index);
    else
        network.rename_virtual_port(port, index, operands[1]);
    return {};
}

}  // namespace weft::sim
