#include "yaml/document.hpp"

#include <algorithm>

#include "yaml/blanks.hpp"

namespace weft::yaml {
namespace {

constexpr std::string_view kNoBreakSpaceAdvice = "has a no-break space; type a plain space in its place";
constexpr std::string_view kTabAdvice = "is indented with a tab; YAML takes only spaces there";

/// YAML lets a lone CR end a line, but yaml-cpp does not.
std::string with_line_feeds(std::string text) {
    for (std::size_t i = 0; i < text.size(); ++i)
        if (text[i] == '\r' && text[i + 1] != '\r' && text[i + 1] != '\n') text[i] = '\n';
    return text;
}

std::string_view take_line(std::string_view& rest) {
    const std::string_view line = rest.substr(0, rest.find('\n'));
    rest.remove_prefix(std::min(rest.size(), line.size() + 1));
    return line;
}

}  // namespace

void reject(const YAML::Node& place, const std::string& cause) { throw YAML::Exception(place.Mark(), cause); }

Document::Document(const TextFile& file, Censor censor)
    : file_{file.name, with_line_feeds(file.text)}, censor_(std::move(censor)) {
    constexpr std::string_view kByteOrderMark = "\ufeff";
    if (file_.text.starts_with(kByteOrderMark)) file_.text.erase(0, kByteOrderMark.size());
    check_lines();
    try {
        root_ = YAML::Load(file_.text);
    } catch (const YAML::Exception& error) {
        fail_to_parse(error);
    }
}

/// The parser would drop a second document, and take a no-break space for a letter, without a word.
void Document::check_lines() const {
    bool started = false;
    bool ended = false;
    std::string_view rest = file_.text;
    for (int number = 1; !rest.empty(); ++number) {
        const std::string_view line = take_line(rest);
        if (has_stray_no_break_space(line)) fail_at(number, "not valid YAML");
        const std::string_view text = trim(line.substr(0, line.find('#')));
        if (text == "---" || text == "...")
            ended = started;
        else if (ended && !text.empty())
            fail_at(number, "expected one YAML document, but a second starts");
        else if (!text.empty() && !text.starts_with('%'))
            started = true;
    }
}

void Document::fail_to_parse(const YAML::Exception& error) const {
    int line = std::max(error.mark.line + 1, 1);
    // What was left open is only noticed at the end of the file.
    if (trim(text_of(line)).empty())
        for (const Line& written : file_.lines())
            if (written.number <= error.mark.line + 1) line = written.number;
    std::string message = Line{file_.name, line}.message("not valid YAML: {}{}", printable(error.msg), excerpt(line));
    // The parser may stumble a line before or after the tab.
    const std::array near{line, line + 1, line - 1};
    const auto* tabbed = std::ranges::find_if(near, [&](int number) { return is_indented_by_tab(text_of(number)); });
    if (tabbed != near.end()) message += fmt::format("; line {} {}", *tabbed, kTabAdvice);
    throw Error(message);
}

void Document::fail_at(int line, std::string_view cause) const {
    Line{file_.name, std::max(line, 1)}.fail("{}{}", cause, excerpt(line));
}

std::string Document::excerpt(int line) const {
    const std::string_view text = text_of(line);
    if (trim(text).empty()) return {};
    const std::string result = " in " + quote(censor_ ? censor_(trim(text)) : std::string(trim(text)));
    if (has_no_break_space(text)) return fmt::format("{}; the line {}", result, kNoBreakSpaceAdvice);
    return has_tab_between_words(text) ? result + "; the line has a tab between two words" : result;
}

int Document::line_named_by(const Error& error) const {
    std::string_view message = error.what();
    if (!message.starts_with(file_.name + ":")) return 0;
    message.remove_prefix(file_.name.size() + 1);
    return static_cast<int>(parse_number(message.substr(0, message.find(':')), 10).value_or(0));
}

std::string_view Document::text_of(int line) const {
    std::string_view rest = file_.text;
    for (int number = 1; number < line && !rest.empty(); ++number) take_line(rest);
    return line < 1 ? std::string_view() : take_line(rest);
}

}  // namespace weft::yaml
