#include <algorithm>
#include <array>
#include <cstdio>

#include "base/text.hpp"
#include "tools/weftctl/flags.hpp"
#include "tools/weftctl/route.hpp"

namespace weft::ctl {
namespace {

struct Command {
    std::string_view name;
    std::string_view operands;
    std::string_view summary;
    int (*run)(const Arguments&);
    /// What `weftctl NAME --help` says of the flags, if they are not those for asking a daemon.
    std::string_view own_flags;
};

constexpr std::string_view kCheckHelp = R"(  -F FILE, ...       any of weftd's flags
  --topology FABRIC  also check them against this fabric, and route it
  --json             print JSON
)";

constexpr std::array kCommands{
    Command{"status", "", "the manager's state, routing and problems", status_command},
    Command{"nodes", "", "every switch, adapter and router", nodes_command},
    Command{"path", "FROM TO", "the route between two names, GUIDs or LIDs", path_command},
    Command{"sweep", "", "read the whole fabric again, and write what differs", sweep_command},
    Command{"reroute", "", "drop mended and adopted routes, and route afresh", reroute_command},
    Command{"route", "", "how a topology would be routed, and the proof", route_command, kRouteHelp},
    Command{"check-config", "", "check all files, and say what weftd would do", check_config_command, kCheckHelp},
};

constexpr std::string_view kClientHelp = R"(  --json           print JSON
  -g, --guid GUID  ask the daemon on this port, if there are several
  --simulation     ask a simulation, even beside a real daemon
  --socket PATH    ask the daemon at this socket
)";

void print_help(const Command* command) {
    if (command) {
        fmt::print("Usage: weftctl {} [FLAG]... {}\n  {}\n\n{}", command->name, command->operands, command->summary,
                   command->own_flags.empty() ? kClientHelp : command->own_flags);
        return;
    }
    fmt::print("Usage: weftctl COMMAND [FLAG]...\n\n");
    for (const Command& each : kCommands)
        fmt::print("  {:16} {}\n", fmt::format("{} {}", each.name, each.operands), each.summary);
    fmt::print("\n{}  --version        print the version\n", kClientHelp);
}

/// Takes the subcommand's name out of `arguments`. Flags may come before it.
const Command* take_command(Arguments& arguments) {
    const auto word = std::ranges::find_first_of(arguments, kCommands, {}, {}, &Command::name);
    if (word == arguments.end()) return nullptr;
    const Command* command = std::ranges::find(kCommands, *word, &Command::name);
    arguments.erase(word);
    return command;
}

int run(Arguments arguments) {
    const Command* command = take_command(arguments);
    const auto given = [&](std::string_view word) { return std::ranges::count(arguments, word) > 0; };
    if (given("--help") || given("-h") || (!command && given("help"))) {
        print_help(command);
        return 0;
    }
    if (given("--version")) {
        fmt::print("Weft {}\n", WEFT_VERSION);
        return 0;
    }
    if (command) return command->run(arguments);
    if (arguments.empty() || arguments.front().starts_with('-')) throw UsageError("give a command; see weftctl --help");
    throw UsageError(fmt::format("unknown command {}; see weftctl --help", quote(arguments.front())));
}

}  // namespace
}  // namespace weft::ctl

int main(int argc, char** argv) {
    try {
        return weft::ctl::run({argv + 1, argv + argc});
    } catch (const std::exception& error) {
        std::fprintf(stderr, "weftctl: %s\n", error.what());
        return dynamic_cast<const weft::ctl::UsageError*>(&error) ? 2 : 1;
    }
}
