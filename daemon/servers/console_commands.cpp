#include "daemon/servers/console_commands.hpp"

#include <nlohmann/json.hpp>

#include "base/text.hpp"
#include "config/values.hpp"
#include "config/writer.hpp"
#include "mad/sm_state_words.hpp"
#include "model/lookup.hpp"

namespace weft {
namespace {

struct ConsoleRequest {
    /// The last word after the command, if any.
    std::string argument;
    const Status& status;
    const Settings& settings;

    const Snapshot& subnet() const {
        if (!status.snapshot) fail("the subnet is not known yet ({})", status.summary);
        return *status.snapshot;
    }
    /// The one that the argument names, or all.
    std::vector<NodeId> switches() const {
        const Fabric& fabric = subnet().fabric();
        const bool names_one = !argument.empty() && argument != "verbose";
        const NodeId named = names_one ? find_node(fabric, argument) : kNoNode;
        std::vector<NodeId> result;
        for (NodeId id = 0; id < fabric.nodes.size(); ++id)
            if (fabric[id].lft && (!names_one || id == named)) result.push_back(id);
        return result;
    }
};

ConsoleAnswer pass_to_control(const char* command, const Status& status) {
    const control::Answer answer = control::answer(nlohmann::json{{"command", command}}.dump(), status, [] {
        return control::Caller{"the console", {{"via", "console"}}};
    });
    if (answer.line.empty()) return {"Started.\n", answer.work};
    return {fmt::format("{}: {}\n", command, nlohmann::json::parse(answer.line).value("error", "")), answer.work};
}

ConsoleAnswer show_status(const ConsoleRequest& request) {
    const Status& status = request.status;
    const bool is_routed = status.snapshot && status.snapshot->tables();
    std::string text = fmt::format(
        "   Weft Version         : {}\n   SM State             : {}\n   SM Priority          : {}\n"
        "   Routing Engine       : {}\n   Summary              : {}\n   QP0 MADs sent        : {}\n"
        "   SA MADs rcvd         : {}\n",
        WEFT_VERSION, words_for(status.state).console, status.priority,
        is_routed ? status.snapshot->tables()->engine : "none", status.summary, status.smps.gets + status.smps.sets,
        status.sa_requests);
    for (const PeerManager& peer : status.peers)
        text += fmt::format("   Known SM             : {:#018x} {} priority {} ({})\n", peer.guid,
                            words_for(peer.state).console, peer.priority, peer.name);
    for (const Problem& problem : status.problems) text += "   Problem              : " + problem.text + "\n";
    return {text};
}

ConsoleAnswer show_or_set(const ConsoleRequest& request, const char* key, std::string_view label) {
    Settings settings = request.settings;
    const config::Value& value = config::find_option(key)->value;
    if (request.argument.empty()) return {fmt::format("Current {} is {}\n", label, value.show(settings))};
    value.set(settings, request.argument);
    return {fmt::format("Setting {} to {}\n", label, value.show(settings)), {}, {{key, request.argument}}};
}

ConsoleAnswer switch_sweeps(const ConsoleRequest& request) {
    if (request.argument == "off")
        return {"Sweeping is off.\n", {}, {{"sweep_interval", "0"}, {"sweep_on_trap", "FALSE"}}};
    if (request.argument != "on") fail("give on or off");
    return {"Sweeping is as configured.\n", {}, {{"sweep_interval", {}}, {"sweep_on_trap", {}}}};
}

ConsoleAnswer query_lid(const ConsoleRequest& request) {
    const Fabric& fabric = request.subnet().fabric();
    const PortRef port = request.subnet().by_lid(config::parse_in_range(request.argument, 1, kMaxUnicastLid));
    if (!port) fail("no port has that LID");
    std::string text =
        fmt::format("Query results for LID {}\n   GUID                : {:#018x}\n   Node Desc           : {}\n",
                    request.argument, fabric[port].guid, fabric[port.node].name());
    for (const PortRef linked : port.number == 0 ? fabric.linked_ports(port.node) : std::vector{port})
        text += fmt::format("   Port {:<3} {} to {}\n", linked.number, fabric.rate(linked).text(),
                            fabric.name(fabric[linked].peer));
    return {text};
}

ConsoleAnswer port_status(const ConsoleRequest& request) {
    const std::map<std::string, NodeType> types{
        {"ca", NodeType::adapter}, {"switch", NodeType::switch_node}, {"router", NodeType::router}};
    if (!request.argument.empty() && !types.contains(request.argument)) fail("give ca, switch or router");
    std::map<std::string, unsigned> counts;
    const Fabric& fabric = request.subnet().fabric();
    for (NodeId id = 0; id < fabric.nodes.size(); ++id) {
        if (!request.argument.empty() && fabric[id].type != types.at(request.argument)) continue;
        for (unsigned number = 1; number <= fabric[id].port_count(); ++number) {
            const PortRef port{id, static_cast<std::uint8_t>(number)};
            const PortState state = fabric[port].state();
            if (!fabric[port].known) continue;
            if (state == PortState::down) {
                ++counts["down"];
                continue;
            }
            ++counts[state == PortState::active ? "active" : "not yet active"];
            ++counts["at " + fabric.rate(port).text()];
        }
    }
    std::string text;
    for (const auto& [kind, count] : counts) text += fmt::format("   {} {}\n", count, kind);
    return {text};
}

/// How many hosts' LIDs leave by each port that leads to a switch.
ConsoleAnswer balance(const ConsoleRequest& request, bool lists_ports) {
    const Snapshot& subnet = request.subnet();
    const Fabric& fabric = subnet.fabric();
    std::string text;
    for (const NodeId id : request.switches()) {
        std::array<unsigned, 256> lids{};
        const routing::Forwarding lft = forwarding_of(fabric[id]);
        for (std::size_t lid = 1; lid < lft.lid_limit(); ++lid)
            if (subnet.by_lid(lid).number != 0) ++lids.at(lft.port(lid));
        std::string ports;
        unsigned least = UINT_MAX;
        unsigned most = 0;
        for (const PortRef port : fabric.linked_ports(id)) {
            if (!fabric.is_trunk(port)) continue;
            ports += fmt::format("Port {}: {}\n", port.number, lids.at(port.number));
            least = std::min(least, lids.at(port.number));
            most = std::max(most, lids.at(port.number));
        }
        if (!lists_ports && (ports.empty() || most <= least + 1)) continue;
        text += fmt::format("{}Switch: {:#018x} ({})\n{}", lists_ports ? "" : "Unbalanced ", fabric[id].guid,
                            fabric[id].name(), lists_ports || request.argument == "verbose" ? ports : "");
    }
    return {text};
}

ConsoleAnswer port_guids(const ConsoleRequest& request) {
    std::string text;
    for (const PortRef port : request.subnet().end_ports()) {
        const Fabric& fabric = request.subnet().fabric();
        if (fabric.name(port).find(request.argument) != std::string::npos)
            text += fmt::format("{:#018x}\n", fabric[port].guid);
    }
    return {text};
}

struct ConsoleCommand {
    std::string_view name;
    std::string_view operands;
    ConsoleAnswer (*run)(const ConsoleRequest&);
};

using Asked = const ConsoleRequest&;
ConsoleAnswer list_commands(Asked request);

constexpr std::array kConsoleCommands{
    ConsoleCommand{"help", "", list_commands},
    ConsoleCommand{"quit", "", [](Asked) { return ConsoleAnswer{.ends = true}; }},
    ConsoleCommand{"version", "", [](Asked) { return ConsoleAnswer{"Weft " WEFT_VERSION "\n"}; }},
    ConsoleCommand{"status", "", show_status},
    ConsoleCommand{"loglevel", "[MASK]", [](Asked request) { return show_or_set(request, "log_flags", "log level"); }},
    ConsoleCommand{"logflush", "", [](Asked) { return ConsoleAnswer{"Every line is flushed at once.\n"}; }},
    ConsoleCommand{"priority", "[N]", [](Asked request) { return show_or_set(request, "sm_priority", "sm-priority"); }},
    ConsoleCommand{"resweep", "[heavy|light]", [](Asked request) { return pass_to_control("sweep", request.status); }},
    ConsoleCommand{"reroute", "", [](Asked request) { return pass_to_control("reroute", request.status); }},
    ConsoleCommand{"sweep", "on|off", switch_sweeps},
    ConsoleCommand{"querylid", "LID", query_lid},
    ConsoleCommand{"portstatus", "[ca|switch|router]", port_status},
    ConsoleCommand{"switchbalance", "[verbose|GUID]", [](Asked request) { return balance(request, false); }},
    ConsoleCommand{"lidbalance", "[GUID]", [](Asked request) { return balance(request, true); }},
    ConsoleCommand{"dump_conf", "",
                   [](Asked request) { return ConsoleAnswer{config::public_settings(request.settings)}; }},
    ConsoleCommand{"dump_portguid", "[TEXT]", port_guids},
    ConsoleCommand{"update_desc", "", [](Asked request) { return pass_to_control("sweep", request.status); }},
};

ConsoleAnswer list_commands(Asked /*request*/) {
    std::string text;
    for (const ConsoleCommand& command : kConsoleCommands)
        text += fmt::format("{} {}\n", command.name, command.operands);
    return {text};
}

}  // namespace

ConsoleAnswer answer_console(std::string_view line, const Status& status, const Settings& settings) {
    const std::vector<std::string_view> words = split(trim(line));
    if (words.empty()) return {};
    // Any web page can make a browser send its lines to a loopback port.
    if (words.back().starts_with("HTTP/")) return {.ends = true};
    const auto* command = std::ranges::find(kConsoleCommands, lower_case(words.front()), &ConsoleCommand::name);
    if (command == kConsoleCommands.end())
        return {fmt::format("{}: Command not found; try help\n", quote(words.front()))};
    try {
        return command->run({std::string(words.size() > 1 ? words.back() : ""), status, settings});
    } catch (const Error& error) {
        return {fmt::format("{}: {}\n", command->name, error.what())};
    }
}

}  // namespace weft
