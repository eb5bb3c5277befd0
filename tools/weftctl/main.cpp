#include <algorithm>
#include <array>
#include <cstdio>

#include "base/text.hpp"
#include "tools/weftctl/flags.hpp"
#include "tools/weftctl/route.hpp"

namespace weft::ctl {
namespace {

/// Where a subcommand gets its fabric, which decides the flags that it shares with others.
enum class Source { daemon, daemon_or_topology, own_flags };

struct Command {
    std::string_view name;
    std::string_view operands;
    std::string_view summary;
    int (*run)(const Arguments&);
    Source source = Source::daemon;
    std::string_view own_flags;
};

constexpr Source kEither = Source::daemon_or_topology;
constexpr std::string_view kForceHelp = "  --force            go ahead even if hosts would be cut off\n";

constexpr std::string_view kCheckHelp = R"(  -F FILE, ...       any of weftd's flags
  --topology FABRIC  also check them against this fabric, and route it
  --json             print JSON
)";

constexpr std::string_view kContentionHelp = R"(  --hosts HOSTLIST   the job's hosts, such as node[01-16]
  --with HOSTLIST    those of a second job
  --pattern NAME     all-to-all, the default, or shift
)";

constexpr std::string_view kWhatIfHelp =
    R"(  --fail NODE[:PORT]  take out a node, or the cable at one of its ports; may be repeated
  -R, --engine NAME  route afresh with this engine
)";

constexpr std::string_view kPartitionHelp = R"(  --pkey PKEY        create the partition, with this P_Key
  --ipoib            give the new partition a broadcast group
  --limited          add the hosts as limited members
)";

constexpr std::array kCommands{
    Command{"status", "", "the manager's state, routing and problems", status_command},
    Command{"doctor", "", "what is wrong, worst first, and what to do", doctor_command},
    Command{"events", "", "the latest lines of the log", events_command, Source::daemon,
            "  -f, --follow       go on printing new ones\n"},
    Command{"nodes", "", "every switch, adapter and router", nodes_command, kEither},
    Command{"links", "[NODE]", "cables, with state, rate and load", links_command, kEither,
            "  --problems         only those that are slow, drained or not Active\n"},
    Command{"errors", "", "the links whose error counters have risen", errors_command},
    Command{"managers", "", "this subnet manager and the others", managers_command},
    Command{"groups", "", "multicast groups and their members", groups_command},
    Command{"partitions", "", "partitions and their members", partitions_command},
    Command{"drains", "", "the links and switches that are drained", drains_command},
    Command{"path", "FROM TO", "the route between two names, GUIDs or LIDs", path_command, kEither},
    Command{"who-uses", "NODE[:PORT]", "the hosts that are routed over a link or switch", who_uses_command, kEither},
    Command{"contention", "", "where the traffic of jobs collides", contention_command, kEither, kContentionHelp},
    Command{"what-if", "", "the effect of failures or of another engine", what_if_command, kEither, kWhatIfHelp},
    Command{"diff", "EXPECTED", "the cabling against an expected topology", diff_command, kEither},
    Command{"export", "FORMAT", "the cabling as slurm, ibnetdiscover, dot or json", export_command, kEither},
    Command{"capture", "FILE", "save fabric, tables and settings for a bug report", capture_command},
    Command{"drain", "NODE[:PORT]", "move the routes off a link or switch", drain_command, Source::daemon, kForceHelp},
    Command{"undrain", "NODE[:PORT]", "let it carry routes again", undrain_command, Source::daemon,
            "  --all              every drained link and switch\n"},
    Command{"port", "ACTION NODE[:PORT]", "disable, enable or reset a link", port_command, Source::daemon, kForceHelp},
    Command{"partition", "ACTION NAME [HOSTS]", "add or remove a partition, or members of it", partition_command,
            Source::daemon, kPartitionHelp},
    Command{"sweep", "", "read the whole fabric again, and write what differs", sweep_command},
    Command{"reroute", "", "drop mended and adopted routes, and route afresh", reroute_command},
    Command{"route", "", "how a topology would be routed, and the proof", route_command, Source::own_flags, kRouteHelp},
    Command{"check-config", "", "check all files, and say what weftd would do", check_config_command, Source::own_flags,
            kCheckHelp},
};

constexpr std::string_view kTopologyHelp =
    R"(  --topology FABRIC  use a dump, description, generator or capture, and no daemon
  -F, --config FILE  take that fabric's settings from this configuration
)";

constexpr std::string_view kClientHelp = R"(  --json             print JSON
  -g, --guid GUID    ask the daemon on this port, if there are several
  --simulation       ask a simulation, even beside a real daemon
  --socket PATH      ask the daemon at this socket
)";

void print_help(const Command* command) {
    if (command) {
        fmt::print("Usage: weftctl {} [FLAG]... {}\n  {}\n\n{}{}{}", command->name, command->operands, command->summary,
                   command->own_flags, command->source == kEither ? kTopologyHelp : "",
                   command->source == Source::own_flags ? "" : kClientHelp);
        return;
    }
    fmt::print("Usage: weftctl COMMAND [FLAG]...\n\n");
    for (const Command& each : kCommands)
        fmt::print("  {:30} {}\n", fmt::format("{} {}", each.name, each.operands), each.summary);
    fmt::print("\n{}  --version          print the version\n", kClientHelp);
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
