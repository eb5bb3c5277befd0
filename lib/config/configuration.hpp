#pragma once

#include "config/command_line.hpp"

namespace weft::config {

struct Configuration {
    Settings settings;
    /// The file that was read, if any.
    std::optional<std::string> file;
    /// What the operator asked for and will not get: one line each.
    Warnings warnings;
    /// By these settings, the fabric may be on NVIDIA's adaptive routing now.
    bool may_use_adaptive_routing = false;
};

/// The settings as they were given, before any file that they name is read.
struct Given : Configuration {
    Assignments assignments;
    ForeignLines foreign_lines;
};

/// Where a configuration is looked for without `-F`, first to last.
std::vector<std::string> default_files();

/// Defaults, then the file, then the flags. Throws an Error with the place and cause of the first bad value.
Configuration load(const CommandLine& line, const std::vector<std::string>& search = default_files());

/// The same without those files.
Given load_given(const CommandLine& line, const std::vector<std::string>& search = default_files());

/// The same for a manager that has `running` in effect, and keeps of it what only a restart can change.
Configuration reload(const CommandLine& line, const Settings& running,
                     const std::vector<std::string>& search = default_files());

}  // namespace weft::config
