#include "config/sound_lines.hpp"

#include <boost/algorithm/string/replace.hpp>

#include "config/policy_text.hpp"

namespace weft::config {

SoundLines sound_lines(TextFile file, Warnings& warnings, const std::function<std::string(std::string_view)>& flaw_in) {
    boost::replace_all(file.text, "\u00a0", " ");
    Remarks remarks(warnings);
    SoundLines result{{file.name, {}}};
    for (const Line& line : file.lines()) {
        if (line.text.starts_with('#')) continue;
        if (const std::string flaw = flaw_in(line.text); flaw.empty()) {
            result.file.text.append(line.text).push_back('\n');
        } else {
            remarks.add(line, "{}; the line is left out", flaw);
            result.had_flaws = true;
        }
    }
    // The text is part of the router's fingerprint.
    if (!result.had_flaws) result.file = std::move(file);
    return result;
}

}  // namespace weft::config
