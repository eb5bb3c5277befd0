// The commands that go to a running simulation.
#pragma once

#include <array>

#include "tools/weft-sim/options.hpp"

namespace weft::sim {

struct Command {
    std::string_view name;
    std::string_view synopsis;
    std::string_view summary;
    std::size_t least_operands = 0;
    std::size_t most_operands = 0;
    /// The one that it takes besides --dir.
    std::string_view flag;
    /// Whether `--` and a program may follow.
    bool takes_program = false;
};

constexpr std::size_t kAnyNumber = ~std::size_t{0};
constexpr std::array kCommands{
    Command{"exec", "[--on NODE] -- COMMAND...", "run a program on a node", 0, 0, "--on", true},
    Command{"start-manager", "NODE [-- PROGRAM ARGUMENT...]", "start weftd, or another manager", 1, 1, {}, true},
    Command{"stop-manager", "NODE", "end a manager with SIGTERM", 1, 1},
    Command{"kill-manager", "NODE", "end a manager with SIGKILL", 1, 1},
    Command{"wait", "[--timeout SECONDS]", "wait until the subnet is up", 0, 0, "--timeout"},
    Command{"status", "", "the managers, and whether the subnet is up"},
    Command{"cut", "NODE:PORT", "pull a cable", 1, 1},
    Command{"restore", "NODE:PORT", "put it back", 1, 1},
    Command{"plug", "NODE:PORT NODE:PORT", "add a cable", 2, 2},
    Command{"errors", "NODE:PORT RATE", "count this many symbol errors a second, until cut", 2, 2},
    Command{"reboot", "NODE", "lose tables, LIDs and links", 1, 1},
    Command{"power-off", "NODE", "the same, and stay off", 1, 1},
    Command{"power-on", "NODE", "start again", 1, 1},
    Command{"adaptive-routing", "NODE", "the switch ignores its LFT until a block is set", 1, 1},
    Command{"trap", "NODE[:PORT] NUMBER", "send a trap", 2, 2},
    Command{"fault", "NODE KEY=VALUE...", "make a device sick, as with silent=on", 2, kAnyNumber},
    Command{"wire", "KEY=VALUE...", "disturb all MADs, as with loss=0.01", 1, kAnyNumber},
    Command{"stop", "", "end the simulation"},
};

/// Takes apart the words after a command's name. Throws a UsageError unless they fit it.
Options parse_command(const std::string& name, const Words& words);
/// Sends the command, prints the answer and returns the exit status. `exec` does not return.
int send_command(const std::string& name, const Words& words);

}  // namespace weft::sim
