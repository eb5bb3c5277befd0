// weftctl's command line: the flags, the commands, and how errors are reported.
#include <algorithm>
#include <cstdio>
#include <variant>

#include "tools/cli/parser.hpp"
#include "tools/weftctl/client.hpp"

namespace weft::ctl {
namespace {

using namespace std::chrono_literals;

struct Flag {
    const char* names;
    /// Null for a flag that takes no value.
    const char* value_name;
    std::variant<bool Options::*, std::optional<std::string> Options::*, Arguments Options::*> field;
    const char* help;
};
using Flags = std::vector<Flag>;

constexpr Flag kHelp{"-h,--help", nullptr, &Options::help, "print this help"};
constexpr Flag kVersion{"--version", nullptr, &Options::version, "print the version"};
constexpr Flag kJson{"--json", nullptr, &Options::json, "print JSON"};
constexpr Flag kForce{"--force", nullptr, &Options::force, "go ahead even if hosts would be cut off"};
constexpr Flag kFail{"--fail", "NODE[:PORT]", &Options::fail,
                     "take out a node, or the cable at one of its ports; may be repeated"};

constexpr Flag kSince{"--since", "TIME", &Options::since, "from this time on, such as 03:12, 2027-01-01T03:12 or 1h"};
constexpr Flag kUntil{"--until", "TIME", &Options::until, "up to this time"};
constexpr Flag kAt{"--at", "TIME", &Options::at, "as it was at this time, such as 03:12 or 1h"};
constexpr Flag kHosts{"--hosts", "HOSTLIST", &Options::hosts, "the job's hosts, such as node[01-16]"};

Flags operator+(Flags flags, const Flags& more) {
    flags.insert(flags.end(), more.begin(), more.end());
    return flags;
}

Flags daemon_flags() {
    return {kJson,
            {"-g,--guid", "GUID", &Options::guid, "ask the daemon on this port, if there are several"},
            {"--simulation", nullptr, &Options::simulation, "ask a simulation, even beside a real daemon"},
            {"--socket", "PATH", &Options::socket, "ask the daemon at this socket"},
            kHelp,
            kVersion};
}

/// For a command that can also work without a daemon.
Flags model_flags() {
    return Flags{{"--topology", "FABRIC", &Options::topology,
                  "use a dump, description, generator or capture, and no daemon"},
                 {"-F,--config", "FILE", &Options::config, "take that fabric's settings from this configuration"}} +
           daemon_flags();
}

Flags contention_flags() {
    return Flags{kHosts,
                 {"--with", "HOSTLIST", &Options::with, "those of a second job"},
                 {"--pattern", "NAME", &Options::pattern, "all-to-all, the default, shift or ring"},
                 kFail,
                 kAt} +
           model_flags();
}

Flags job_flags() {
    return Flags{kHosts,
                 {"--route", "PATTERN", &Options::route, "move the routes to its hosts, for ring or all-to-all"},
                 kAt} +
           daemon_flags();
}

Flags export_flags() {
    return Flags{{"--block", nullptr, &Options::block, "for slurm: the block topology, in place of the tree"},
                 {"--block-size", "HOSTS", &Options::block_size, "the size of a block; by default that of a leaf"},
                 {"--yaml", nullptr, &Options::yaml, "for slurm: topology.yaml, in place of topology.conf"},
                 kAt} +
           model_flags();
}

Flags partition_flags() {
    return Flags{
               {"--pkey", "PKEY", &Options::pkey, "the P_Key of a new partition; by default, or with auto, a free one"},
               {"--ipoib", nullptr, &Options::ipoib, "give the partition a broadcast group"},
               {"--mtu", "MTU", &Options::mtu, "of its IP groups: 256 to 4096 bytes, or a code from 1 to 5"},
               {"--rate", "CODE", &Options::rate, "of its IP groups: 3 is 10 Gb/s, 7 is 40, 16 is 100, 17 is 200"},
               {"--sl", "SL", &Options::sl, "of its paths and groups"},
               {"--limited", nullptr, &Options::limited, "add the hosts as limited members"},
               {"--index0", nullptr, &Options::index0, "put the P_Key at index 0 of these hosts' tables"},
               {"--exact", nullptr, &Options::exact, "also remove every member that is not among these hosts"}} +
           daemon_flags();
}

Flags route_flags() {
    return {
        {"--topology", "FABRIC", &Options::topology,
         "an ibnetdiscover dump, a YAML description, or a generator such as torus:size=4x4"},
        {"-R,--engine", "NAME", &Options::engine, "route with this engine and no other; by default, as weftd would"},
        {"--compare", nullptr, &Options::compare, "route with every engine, and print a table"},
        kFail,
        {"-F,--config", "FILE", &Options::config,
         "take the engines, their options, lmc and max_op_vls from weftd's configuration"},
        {"--html", "FILE", &Options::html, "also write the map of the routed fabric, as one page that needs no daemon"},
        kJson,
        kHelp,
        kVersion};
}

/// Without -h, which would also match weftd's long flags that are written with one dash.
Flags check_config_flags() {
    return {{"--topology", "FABRIC", &Options::topology, "also check them against this fabric, and route it"},
            kJson,
            {"--help", nullptr, &Options::help, kHelp.help},
            kVersion};
}

constexpr std::size_t kAnyNumber = ~std::size_t{0};
/// An order is answered when the devices hold it, after the orders before it.
constexpr std::chrono::seconds kOrderPatience = 10min;

struct Command {
    std::string_view name;
    std::string_view operands;
    std::string_view summary;
    int (*run)(const Options&);
    Flags flags = daemon_flags();
    std::size_t least_operands = 0;
    std::size_t most_operands = 0;
    std::chrono::seconds patience = 30s;
    std::string_view note;
};

std::vector<Command> all_commands() {
    const Flag follow{"-f,--follow", nullptr, &Options::follow, "go on printing new ones"};
    const Flag problems{"--problems", nullptr, &Options::problems, "only those that are slow, drained or not Active"};
    const Flag engine{"-R,--engine", "NAME", &Options::engine, "route afresh with this engine"};
    const Flag all{"--all", nullptr, &Options::all, "every drained link and switch"};
    const Flag kind{"--kind", "KIND", &Options::kinds, "only events of this kind, such as link_down; may be repeated"};
    const Flags period{kSince, kUntil, kAt};
    const Flags daemon = daemon_flags();
    const Flags model = model_flags();
    return {
        {"status", "", "the manager's state, routing and problems", status_command, Flags{kAt} + daemon},
        {"doctor", "", "what is wrong, worst first, and what to do", doctor_command, Flags{kAt} + daemon},
        {"events", "", "what has happened", events_command, Flags{follow, kind} + period + daemon},
        {"nodes", "", "every switch, adapter and router", nodes_command, Flags{kAt} + model},
        {"links", "[NODE]", "cables, with state, rate and load", links_command, Flags{problems} + period + model, 0, 1},
        {"errors", "", "the links whose error counters have risen", errors_command, period + daemon},
        {"missing", "", "the switches, cables and hosts that have gone", missing_command, Flags{kAt} + daemon},
        {"jobs", "", "the jobs that are running, or that ran in a period", jobs_command, period + daemon},
        {"job", "ACTION ID", "start, end or show a job", job_command, job_flags(), 2, 2, kOrderPatience},
        {"managers", "", "this subnet manager and the others", managers_command, Flags{kAt} + daemon},
        {"groups", "", "multicast groups and their members", groups_command},
        {"partitions", "", "partitions and their members", partitions_command},
        {"drains", "", "the links and switches that are drained", drains_command, Flags{kAt} + daemon},
        {"path", "FROM TO", "the route between two names, GUIDs or LIDs", path_command, Flags{kAt} + model, 2, 2},
        {"who-uses", "NODE[:PORT]", "the hosts that are routed over a link or switch", who_uses_command,
         Flags{kAt} + model, 1, 1},
        {"contention", "", "where the traffic of jobs collides", contention_command, contention_flags()},
        {"what-if", "", "the effect of failures or of another engine", what_if_command, Flags{kFail, engine} + model},
        {"diff", "EXPECTED", "the cabling against an expected topology", diff_command, model, 1, 1},
        {"export", "FORMAT", "the fabric as slurm, ibnetdiscover, dot, json or partitions", export_command,
         export_flags(), 1, 1},
        {"capture", "FILE", "save fabric, tables and settings for a bug report", capture_command, daemon, 1, 1},
        {"drain", "NODE[:PORT]", "move the routes off a link or switch", drain_command, Flags{kForce} + daemon, 1, 1,
         kOrderPatience},
        {"undrain", "NODE[:PORT]", "let it carry routes again", undrain_command, Flags{all} + daemon, 0, 1,
         kOrderPatience},
        {"port", "ACTION NODE[:PORT]", "disable, enable or reset a link", port_command, Flags{kForce} + daemon, 2, 2,
         kOrderPatience},
        {"partition", "ACTION NAME [HOSTS]", "add or remove a partition, or members of it", partition_command,
         partition_flags(), 2, kAnyNumber, kOrderPatience},
        {"forget", "NODE[:PORT]", "dismiss a switch, cable or host that is missing", forget_command,
         Flags{{"--all", nullptr, &Options::all, "all that is missing"}} + daemon, 0, kAnyNumber, kOrderPatience},
        {"handover", "[NODE]", "pass the subnet to a standby, where it stays", handover_command, daemon, 0, 1,
         kOrderPatience},
        {"sweep", "", "read the whole fabric again, and write what differs", sweep_command},
        {"reroute", "", "drop mended and adopted routes, and route afresh", reroute_command},
        {.name = "route",
         .summary = "how a topology would be routed, and the proof",
         .run = route_command,
         .flags = route_flags(),
         .note = "No daemon is needed. The exit status is 1 if no routing could be proved."},
        {.name = "check-config",
         .summary = "check all files, and say what weftd would do",
         .run = check_config_command,
         .flags = check_config_flags(),
         .most_operands = kAnyNumber,
         .note = "It also takes any of weftd's flags, such as -F FILE."},
    };
}

void add_flag(cli::Parser& parser, const Flag& flag, Options& options) {
    const auto add = [&]<typename Field>(Field Options::*member) {
        Field& field = options.*member;
        if constexpr (std::is_same_v<Field, bool>)
            parser.add_switch(flag.names, field, flag.help);
        else if constexpr (std::is_same_v<Field, Arguments>)
            parser.add_value(
                flag.names, flag.value_name, [&field](const std::string& value) { field.push_back(value); }, flag.help);
        else
            parser.add_value(
                flag.names, flag.value_name, [&field](const std::string& value) { field = value; }, flag.help);
    };
    std::visit(add, flag.field);
}

/// Takes the first operand out of `words`. Any command's flags may come before it, and `options` gets them.
std::optional<std::string> take_first_operand(Arguments& words, const std::vector<Command>& commands,
                                              Options& options) {
    cli::Parser parser("weftctl", "");
    std::set<std::string_view> added;
    for (const Command& command : commands)
        for (const Flag& flag : command.flags)
            if (added.insert(std::strstr(flag.names, "--")).second) add_flag(parser, flag, options);
    parser.prefix_command();
    const Arguments rest = parser.take_flags(words);
    if (rest.empty() || parser.operands_in({rest.front()}).empty()) return std::nullopt;
    words.erase(words.end() - std::ssize(rest));
    return rest.front();
}

void print_overview(const std::vector<Command>& commands) {
    std::string usage = "Usage: weftctl COMMAND [FLAG]...\n";
    for (const Command& command : commands)
        usage += fmt::format("\n  {:30} {}", fmt::format("{} {}", command.name, command.operands), command.summary);
    cli::Parser parser("weftctl", usage);
    Options unused;
    for (const Flag& flag : daemon_flags()) add_flag(parser, flag, unused);
    fmt::print("{}", parser.help());
}

int run_command(const Command& command, const Arguments& words, bool wants_help) {
    cli::Parser parser("weftctl", fmt::format("Usage: weftctl {} [FLAG]... {}\n  {}", command.name, command.operands,
                                              command.summary));
    parser.footer(std::string(command.note));
    Options options{.patience = command.patience};
    for (const Flag& flag : command.flags) add_flag(parser, flag, options);
    const Arguments rest = parser.take_flags(words);
    const bool takes_daemon_flags = command.run == check_config_command;
    if (wants_help || options.help || (takes_daemon_flags && std::ranges::count(rest, "-h") > 0)) {
        fmt::print("{}", parser.help());
        return 0;
    }
    if (options.version) {
        std::puts("Weft " WEFT_VERSION);
        return 0;
    }
    options.operands = takes_daemon_flags ? rest : parser.operands_in(rest);
    if (options.operands.size() < command.least_operands || options.operands.size() > command.most_operands)
        throw UsageError(
            fmt::format("usage: weftctl {}{}{}", command.name, command.operands.empty() ? "" : " ", command.operands));
    return command.run(options);
}

int run(Arguments words) {
    const std::vector<Command> commands = all_commands();
    Options leading;
    std::optional<std::string> name = take_first_operand(words, commands, leading);
    while (name == "help") {
        leading.help = true;
        name = take_first_operand(words, commands, leading);
    }
    if (name) {
        const auto command = std::ranges::find(commands, *name, &Command::name);
        if (command == commands.end())
            throw UsageError(fmt::format("unknown command {}; see weftctl --help", quote(*name)));
        return run_command(*command, words, leading.help);
    }
    if (leading.help)
        print_overview(commands);
    else if (leading.version)
        std::puts("Weft " WEFT_VERSION);
    else
        throw UsageError("give a command; see weftctl --help");
    return 0;
}

/// Looks for --json in the words themselves, since the error may be that they cannot be parsed.
void report_error(const char* message, const Arguments& words) {
    std::fprintf(stderr, "weftctl: %s\n", message);
    const auto end_of_flags = std::ranges::find(words, "--");
    if (std::find(words.begin(), end_of_flags, "--json") != end_of_flags)
        std::puts(Json{{"error", message}}.dump(-1, ' ', false, Json::error_handler_t::replace).c_str());
}

}  // namespace
}  // namespace weft::ctl

// NOLINTNEXTLINE(bugprone-exception-escape): the JSON that report_error makes is always valid.
int main(int argc, char** argv) {
    const weft::ctl::Arguments words(argv + 1, argv + argc);
    try {
        return weft::ctl::run(words);
    } catch (const std::exception& error) {
        weft::ctl::report_error(error.what(), words);
        return dynamic_cast<const weft::UsageError*>(&error) ? 2 : 1;
    }
}
