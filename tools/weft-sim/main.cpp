#include <algorithm>
#include <cstdio>

#include "tools/weft-sim/commands.hpp"
#include "tools/weft-sim/simulation.hpp"

namespace weft::sim {
namespace {

constexpr int kBadUsage = 2;
constexpr std::string_view kHelp = R"(usage: weft-sim run FABRIC [FLAG...] -- COMMAND...
       weft-sim serve FABRIC [FLAG...]

Starts a simulated fabric and a subnet manager, and waits until the subnet is up. Then `run` runs COMMAND on a
host and returns its status, and `serve` goes on until it is stopped. Programs that use libibumad need no change.

  --manager PROGRAM    weftd (the default), opensm, a path, or none
  --manager-arg WORD   one more argument for it, as in --manager-arg=-Fsite.conf; may be repeated
  --manager-on NODE    where it runs
  --on NODE            where commands run
  --dir DIRECTORY      keep the managers' state and logs there
  --timeout SECONDS    how long the subnet may take (60)
  --seed NUMBER        decides random faults (1)

These act on the simulation that they run in, or that --dir or WEFT_SIM_DIR names:
)";

void print_help() {
    fmt::print("{}\n", kHelp);
    for (const Command& command : kCommands)
        fmt::print("  {:44} {}\n", fmt::format("{} {}", command.name, command.synopsis), command.summary);
}

int run(const std::string& name, const Words& words) {
    const auto flags_end = std::ranges::find(words, "--");
    if (name == "--help" || name == "-h" || name == "help" ||
        std::find(words.begin(), flags_end, "--help") != flags_end)
        print_help();
    else if (name == "--version")
        std::puts("Weft " WEFT_VERSION);
    else
        return name == "run" || name == "serve" ? simulate(name, words) : send_command(name, words);
    return 0;
}

}  // namespace
}  // namespace weft::sim

int main(int argc, char** argv) {
    using namespace weft::sim;
    const std::string_view name = argc > 1 ? argv[1] : "";
    try {
        if (name.empty()) throw UsageError("a command is missing; see weft-sim --help");
        return run(argv[1], {argv + 2, argv + argc});
    } catch (const std::exception& error) {
        std::fprintf(stderr, "weft-sim: %s\n", error.what());
        if (name == "run" || name == "serve" || name == "exec") return kOwnFailure;
        return dynamic_cast<const UsageError*>(&error) ? kBadUsage : 1;
    }
}
