#include "yaml/blanks.hpp"

#include <algorithm>
#include <array>
#include <string>

#include "base/text.hpp"

namespace weft::yaml {
namespace {

constexpr std::array<std::string_view, 3> kNoBreakSpaces{"\u00a0", "\u2007", "\u202f"};
constexpr std::string_view kBeforeValue = " \t:-,[{";
constexpr std::string_view kAfterValue = " \t\r:,]}#";

bool is_among(char letter, std::string_view letters) { return letters.find(letter) != std::string_view::npos; }

/// Without its comment, and with only the opening mark of each text in quotes.
std::string bare(std::string_view line) {
    std::string result;
    for (std::size_t at = 0; at < line.size(); ++at) {
        const char letter = line[at];
        const char before = at == 0 ? ' ' : line[at - 1];
        if (letter == '#' && is_among(before, " \t")) break;
        result += letter;
        if (is_among(letter, "'\"") && is_among(before, kBeforeValue))
            at = std::min(line.find(letter, at + 1), line.size());
    }
    return result;
}

bool is_between_words(std::string_view text, std::size_t at, std::size_t size) {
    return at > 0 && at + size < text.size() && !is_among(text[at - 1], kBeforeValue) &&
           !is_among(text[at + size], kAfterValue);
}

}  // namespace

bool has_no_break_space(std::string_view line) {
    return std::ranges::any_of(kNoBreakSpaces, [&](std::string_view space) {
        return line.find(space) != std::string_view::npos && bare(line).find(space) != std::string::npos;
    });
}

bool has_stray_no_break_space(std::string_view line) {
    if (!has_no_break_space(line)) return false;
    const std::string text = bare(line);
    for (const std::string_view space : kNoBreakSpaces)
        for (std::size_t at = text.find(space); at != std::string::npos; at = text.find(space, at + 1))
            if (!is_between_words(text, at, space.size())) return true;
    return false;
}

bool is_indented_by_tab(std::string_view line) {
    return !trim(bare(line)).empty() && is_among('\t', line.substr(0, line.find_first_not_of(" \t-")));
}

bool has_tab_between_words(std::string_view line) {
    const std::string text = bare(line);
    for (std::size_t at = text.find('\t'); at != std::string::npos; at = text.find('\t', at + 1))
        if (is_between_words(text, at, 1)) return true;
    return false;
}

}  // namespace weft::yaml
