#include "control/commands.hpp"

#include <nlohmann/json.hpp>

#include <algorithm>

#include "base/text.hpp"
#include "control/reports.hpp"

namespace weft::control {
namespace {

std::string text_field(const Json& request, const char* name) {
    const auto field = request.find(name);
    if (field == request.end() || !field->is_string()) fail("the request needs the string \"{}\"", name);
    return field->get<std::string>();
}

const Snapshot& subnet_of(const Status& status) {
    if (!status.snapshot) fail("the subnet is not known yet ({})", status.summary);
    return *status.snapshot;
}

struct Command {
    std::string_view name;
    Json (*run)(const Json& request, const Status& status);
    Order order = Order::none;
};

Json accept_as_master(const Json& /*request*/, const Status& status) {
    if (status.state != SmState::master) fail("this manager is not the master ({})", status.summary);
    return {{"started", true}};
}

constexpr std::array kCommands{
    Command{"status", [](const Json&, const Status& status) { return status_report(status); }},
    Command{"nodes", [](const Json&, const Status& status) { return nodes_report(subnet_of(status).fabric()); }},
    Command{"sweep", accept_as_master, Order::sweep},
    Command{"reroute", accept_as_master, Order::reroute},
    Command{"path",
            [](const Json& request, const Status& status) {
                const std::string from = text_field(request, "from");
                return path_report(subnet_of(status), from, text_field(request, "to"));
            }},
};

std::string as_line(const char* field, Json value) {
    Json line;
    line[field] = std::move(value);
    return line.dump(-1, ' ', false, Json::error_handler_t::replace) + '\n';
}

}  // namespace

Answer answer(std::string_view request, const Status& status) {
    try {
        const Json parsed = Json::parse(request, nullptr, false);
        if (!parsed.is_object()) fail("a request is one line that holds a JSON object");
        const std::string name = text_field(parsed, "command");
        const auto* command = std::ranges::find(kCommands, name, &Command::name);
        if (command == kCommands.end()) fail("unknown command {}", quote(name));
        return {as_line("result", command->run(parsed, status)), command->order};
    } catch (const std::exception& error) {
        return {error_answer(error.what())};
    }
}

std::string error_answer(std::string_view cause) { return as_line("error", cause); }

}  // namespace weft::control
