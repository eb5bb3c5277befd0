// For the files in which a line that cannot be read is only worth a warning.
#pragma once

#include "base/text.hpp"
#include "config/assignment.hpp"

namespace weft::config {

struct SoundLines {
    TextFile file;
    bool had_flaws = false;
};

/// Leaves out each line for which `flaw_in` gives a cause, with a warning. It is not asked about blank lines and
/// comments. A no-break space, as web pages have them, becomes a blank.
SoundLines sound_lines(TextFile file, Warnings& warnings, const std::function<std::string(std::string_view)>& flaw_in);

}  // namespace weft::config
