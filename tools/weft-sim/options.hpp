#pragma once

#include <optional>
#include <string>
#include <vector>

#include "base/scheduler.hpp"
#include "tools/cli/usage_error.hpp"

namespace weft::sim {

using Words = std::vector<std::string>;

/// Each word ends in NUL.
std::string pack(const Words& words);
Words unpack(std::string_view packed);

/// What the command line says.
struct Options {
    std::optional<std::string> directory;
    std::string manager = "weftd";
    Words manager_arguments;
    std::optional<std::string> manager_on;
    std::optional<std::string> on;
    /// How long to wait for the subnet.
    Duration timeout = std::chrono::seconds(60);
    std::uint64_t seed = 1;
    Words operands;
    /// What follows `--`.
    Words command;
};

/// Parses the words after a command's name. Throws a UsageError unless they fit it.
Options parse_command(const std::string& name, const Words& words);
/// The text of `weft-sim --help`.
std::string help_text();

}  // namespace weft::sim
