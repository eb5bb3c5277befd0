#pragma once

#include "config/assignment.hpp"

namespace weft::config {

struct CommandLine {
    std::optional<std::string> config_file;
    /// The fabric to simulate.
    std::optional<std::string> simulate;
    /// Where to write the merged settings, in place of running.
    std::optional<std::string> create_config;
    std::optional<std::string> pidfile;
    bool once = false;
    bool dry_run = false;
    bool list_keys = false;
    bool help = false;
    bool version = false;
    /// How often `-v` was given.
    unsigned verbosity = 0;
    Assignments assignments;
};

/// `arguments` does not include the program's name. Throws an Error for a bad flag; values are checked on loading.
CommandLine parse_command_line(std::vector<std::string> arguments);

/// The text of `weftd --help`.
std::string usage();

}  // namespace weft::config
