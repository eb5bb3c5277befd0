#include "tools/weft-sim/options.hpp"

#include <algorithm>
#include <array>

#include "tools/cli/parser.hpp"

namespace weft::sim {
namespace {

enum class Trailer { none, optional, required };

struct Command {
    std::string_view name;
    std::string_view synopsis;
    std::string_view summary;
    std::size_t least_operands = 0;
    std::size_t most_operands = 0;
    /// The one that it takes besides --dir, or kEveryFlag.
    std::string_view flag;
    /// Whether `--` and a program follow.
    Trailer program = Trailer::none;
};

constexpr std::size_t kAnyNumber = ~std::size_t{0};
constexpr std::string_view kEveryFlag = "*";
constexpr std::array kCommands{
    Command{"run", "FABRIC [FLAG...] -- COMMAND...", "", 1, 1, kEveryFlag, Trailer::required},
    Command{"serve", "FABRIC [FLAG...]", "", 1, 1, kEveryFlag},
    Command{"exec", "[--on NODE] -- COMMAND...", "run a program on a node", 0, 0, "--on", Trailer::required},
    Command{"start-manager",
            "NODE [-- PROGRAM ARGUMENT...]",
            "start weftd, or another manager",
            1,
            1,
            {},
            Trailer::optional},
    Command{"stop-manager", "NODE", "end a manager with SIGTERM", 1, 1},
    Command{"kill-manager", "NODE", "end a manager with SIGKILL", 1, 1},
    Command{"wait", "[--timeout SECONDS]", "wait until the subnet is up", 0, 0, "--timeout"},
    Command{"status", "", "the managers, and whether the subnet is up"},
    Command{"attach", "NODE SOCKET [VPORT]", "offer a host's port to a virtual machine", 2, 3},
    Command{"cut", "NODE:PORT", "pull a cable", 1, 1},
    Command{"restore", "NODE:PORT", "put it back", 1, 1},
    Command{"plug", "NODE:PORT NODE:PORT", "add a cable", 2, 2},
    Command{"errors", "NODE:PORT RATE", "count this many symbol errors a second, until cut", 2, 2},
    Command{"reboot", "NODE", "lose tables, LIDs and links", 1, 1},
    Command{"power-off", "NODE", "the same, and stay off", 1, 1},
    Command{"power-on", "NODE", "start again", 1, 1},
    Command{"adaptive-routing", "NODE", "route adaptively, until a block of the LFT is set", 1, 1},
    Command{"add-vport", "NODE[:PORT] [KEY=VALUE...]", "start a virtual port, as with guid=0x1234", 1, kAnyNumber},
    Command{"remove-vport", "NODE[:PORT] INDEX", "end a virtual port", 2, 2},
    Command{"rename-vport", "NODE[:PORT] INDEX NAME", "give it another description", 3, 3},
    Command{"vports", "NODE[:PORT]", "list the virtual ports, as the adapter holds them", 1, 1},
    Command{"trap", "NODE[:PORT] NUMBER", "send a trap", 2, 2},
    Command{"fault", "NODE KEY=VALUE...", "make a device sick, as with silent=on", 2, kAnyNumber},
    Command{"wire", "KEY=VALUE...", "disturb all MADs, as with loss=0.01", 1, kAnyNumber},
    Command{"stop", "", "end the simulation"},
};

constexpr const char* kUsage = R"(usage: weft-sim run FABRIC [FLAG...] -- COMMAND...
       weft-sim serve FABRIC [FLAG...]

Starts a simulated fabric and a subnet manager, and waits until the subnet is up. Then `run` runs COMMAND on a
host and returns its status, and `serve` goes on until it is stopped. Programs that use libibumad need no change.)";

std::uint64_t number_for(std::string_view flag, const std::string& text, std::uint64_t most) {
    const auto number = parse_number(text, 10);
    if (!number || *number > most)
        throw UsageError(fmt::format("{}: expected a number from 0 to {}, not {}", flag, most, quote(text)));
    return *number;
}

/// Adds --dir, and the flag that `wanted` names.
void add_flags(cli::Parser& parser, std::string_view wanted, Options& options) {
    using Text = const std::string&;
    const auto add = [&](Text flag, Text value_name, Text help, const std::function<void(Text)>& take) {
        if (flag == "--dir" || flag == wanted || wanted == kEveryFlag) parser.add_value(flag, value_name, take, help);
    };
    add("--manager", "PROGRAM", "weftd (the default), opensm, a path, or none",
        [&](Text text) { options.manager = text; });
    add("--manager-arg", "WORD", "one more argument for it, as in --manager-arg=-Fsite.conf; may be repeated",
        [&](Text text) { options.manager_arguments.push_back(text); });
    add("--manager-on", "NODE", "where it runs", [&](Text text) { options.manager_on = text; });
    add("--on", "NODE", "where commands run", [&](Text text) { options.on = text; });
    add("--dir", "DIRECTORY", "keep the managers' state and logs there", [&](Text text) { options.directory = text; });
    add("--timeout", "SECONDS", "how long the subnet may take (60)",
        [&](Text text) { options.timeout = std::chrono::seconds(number_for("--timeout", text, 86'400)); });
    add("--seed", "NUMBER", "decides random faults (1)",
        [&](Text text) { options.seed = number_for("--seed", text, ~std::uint64_t{0}); });
}

}  // namespace

std::string pack(const Words& words) {
    std::string packed;
    for (const std::string& word : words) packed.append(word).push_back('\0');
    return packed;
}

Words unpack(std::string_view packed) {
    Words words;
    for (std::size_t end = 0; (end = packed.find('\0')) != std::string_view::npos; packed.remove_prefix(end + 1))
        words.emplace_back(packed.substr(0, end));
    return words;
}

Options parse_command(const std::string& name, const Words& words) {
    const auto* command = std::ranges::find(kCommands, name, &Command::name);
    if (command == kCommands.end())
        throw UsageError(fmt::format("unknown command {}; see weft-sim --help", quote(name)));
    Options options;
    cli::Parser parser("weft-sim", "");
    add_flags(parser, command->flag, options);
    const auto end_of_flags = std::ranges::find(words, "--");
    options.operands = parser.operands_in(parser.take_flags({words.begin(), end_of_flags}));
    if (end_of_flags != words.end()) options.command.assign(end_of_flags + 1, words.end());

    const std::size_t count = options.operands.size();
    const Trailer ruled_out = options.command.empty() ? Trailer::required : Trailer::none;
    if (count < command->least_operands || count > command->most_operands || command->program == ruled_out)
        throw UsageError(fmt::format("usage: weft-sim {} {}", name, command->synopsis));
    return options;
}

std::string help_text() {
    Options unused;
    cli::Parser parser("weft-sim", kUsage);
    add_flags(parser, kEveryFlag, unused);
    std::string commands = "These act on the simulation that they run in, or that --dir or WEFT_SIM_DIR names:\n";
    for (const Command& command : kCommands)
        if (command.flag != kEveryFlag)
            commands +=
                fmt::format("\n  {:44} {}", fmt::format("{} {}", command.name, command.synopsis), command.summary);
    parser.footer(commands);
    return parser.help();
}

}  // namespace weft::sim
