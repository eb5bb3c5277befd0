#pragma once

#include "config/configuration.hpp"

namespace weft {

/// An editor, a full disk or a failed deployment can leave the configuration file empty or take it away, and
/// a reload must not take that for a wish for the defaults.
class ReloadGuard {
public:
    /// `file` is the one that is in force.
    explicit ReloadGuard(std::optional<std::string> file);

    /// As `config::reload`, but it also throws an Error if the file has gone or has become empty.
    config::Configuration reload(const config::CommandLine& command_line, const Settings& running) const;

private:
    /// Empty if there is none.
    std::string damage() const;

    std::optional<std::string> file_;
    bool had_text_;
};

}  // namespace weft
