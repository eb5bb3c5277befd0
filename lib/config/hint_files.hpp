// The files that only steer an engine. No flaw in one stops a start, or takes from a running manager what it has.
#pragma once

#include "config/assignment.hpp"

namespace weft::config {

/// `option` with the content of the file that it names, without the lines that are flawed. Where the file is of no use,
/// or a flaw would lose a hint that is in force, it is the option of `running`. Nothing if the engines must do without.
std::optional<routing::Option> load_hint_file(routing::Option option, const Assignment& origin,
                                              const routing::RouterSettings& routing, const Settings* running,
                                              Warnings& warnings);

}  // namespace weft::config
