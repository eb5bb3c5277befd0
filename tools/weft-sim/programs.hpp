// Starting programs on simulated nodes, and making sure that none outlives the simulation.
#pragma once

#include <sys/types.h>

#include <filesystem>

#include "tools/weft-sim/options.hpp"

namespace weft::sim {

struct Program {
    Words words;
    std::string simulation_directory;
    std::string node;
    /// Where a manager keeps its state, and weftctl looks for one.
    std::string cache_directory;
    /// If set, the program runs apart from the terminal and writes to this file.
    std::string console;
    /// Ours if empty.
    std::string working_directory;
};

/// The file of that name beside weft-sim if there is one, else the name.
std::string prefer_sibling(const std::string& name);
/// Throws unless it can be loaded: the loader would only warn, and run the program on the host's real devices.
std::string preload_library();

/// Turns this process into the program, or exits with 126 or 127 as a shell would.
[[noreturn]] void exec_program(const Program& program);
/// The child dies with us.
pid_t spawn(const Program& program);
/// What a shell would show for a status from waitpid.
int exit_status_of(int wait_status);

/// While it lives, orphans among our descendants become our children. It ends by killing all of them.
class Subreaper {
public:
    Subreaper();
    Subreaper(const Subreaper&) = delete;
    Subreaper& operator=(const Subreaper&) = delete;
    ~Subreaper();

private:
    /// A shell that execs us leaves us its own children, which are not ours to end.
    std::vector<pid_t> inherited_;
};

}  // namespace weft::sim
