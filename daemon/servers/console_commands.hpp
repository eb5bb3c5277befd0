// The commands of OpenSM's console.
#pragma once

#include "config/settings.hpp"
#include "control/commands.hpp"

namespace weft {

/// A key, and the value that it is to have until a restart. Without a value it is as configured again.
using Override = std::pair<std::string, std::optional<std::string>>;

struct ConsoleAnswer {
    std::string text;
    /// For the manager, or empty.
    decltype(control::Answer::work) work;
    std::vector<Override> overrides;
    bool ends = false;
};

/// Takes anything, and may run on any thread. The caller carries out the work and the overrides.
ConsoleAnswer answer_console(std::string_view line, const Status& status, const Settings& settings);

}  // namespace weft
