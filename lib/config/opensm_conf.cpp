#include <algorithm>

#include "config/readers.hpp"
#include "config/values.hpp"

namespace weft::config {
namespace {

struct UnknownKey {
    std::string_view key;
    int line = 0;
};

std::string_view plain_value(std::string_view text) {
    if (text.size() >= 2 && (text.front() == '"' || text.front() == '\'') && text.back() == text.front())
        text = text.substr(1, text.size() - 2);
    return lower_case(text) == "(null)" ? std::string_view() : text;
}

/// To OpenSM only the exact word TRUE is true. Agreeing with it keeps the fabric as it was under OpenSM.
void read_boolean_as_opensm(Assignment& assignment, Warnings& warnings) {
    if (assignment.value == "TRUE" || !parse_boolean(assignment.value).value_or(false)) return;
    warnings.push_back(assignment.message(
        fmt::format("{} counts as FALSE, as it does in OpenSM; write TRUE to switch it on", quote(assignment.value))));
    assignment.value = "FALSE";
}

/// Stopping at any other sign also keeps a key's value out of the messages.
std::string_view key_of(const Line& line) {
    const auto end = std::ranges::find_if_not(
        line.text, [](unsigned char letter) { return std::isalnum(letter) || letter == '_' || letter == '-'; });
    return {line.text.begin(), end};
}

/// Likely misspellings come first, so that a vendor's many keys do not hide them.
std::string summary(const std::string& file, const std::vector<UnknownKey>& unknown) {
    constexpr std::size_t kMostWithLines = 8;
    constexpr std::size_t kMostListed = 500;
    std::vector<std::string> listed;
    std::vector<std::string> others;
    for (const auto& [key, line] : std::span(unknown).first(std::min(unknown.size(), kMostListed))) {
        if (const Option* meant = similar_option(key))
            listed.push_back(fmt::format("{} (line {}; did you mean {}?)", quote_unknown_key(key), line, meant->key));
        else
            others.push_back(quote_unknown_key(key) +
                             (unknown.size() > kMostWithLines ? "" : fmt::format(" (line {})", line)));
    }
    listed.insert(listed.end(), others.begin(), others.end());
    if (unknown.size() > kMostListed) listed.push_back(fmt::format("and {} more", unknown.size() - kMostListed));
    return fmt::format("{}: ignoring {} unknown key{}: {}", file, unknown.size(), unknown.size() == 1 ? "" : "s",
                       join(listed, ", "));
}

}  // namespace

Assignments read_opensm_conf(const TextFile& file, Warnings& warnings) {
    Assignments assignments;
    std::vector<UnknownKey> unknown;
    for (const Line& line : file.lines_without_comments()) {
        const std::string_view key = key_of(line);
        const std::string_view rest = line.text.substr(key.size());
        const Option* option = find_option(key);
        if (!option) {
            unknown.push_back({key.empty() ? line.text.substr(0, 1) : key, line.number});
            continue;
        }
        if (!rest.empty() && (!std::isblank(static_cast<unsigned char>(rest[0])) || trim(rest).starts_with('=')))
            line.fail("write '{} VALUE', with only blanks between the two", option->key);
        assignments.push_back({option, std::string(plain_value(trim(rest))), Source::opensm_file, line.place()});
        assignments.back().spelling = lower_case(key);
        if (option->value.kind == Kind::boolean) read_boolean_as_opensm(assignments.back(), warnings);
    }
    if (!unknown.empty()) warnings.push_back(summary(file.name, unknown));
    return assignments;
}

ForeignLines foreign_lines(const TextFile& opensm_conf) {
    ForeignLines lines;
    for (const Line& line : opensm_conf.lines_without_comments())
        if (!find_option(key_of(line))) lines.emplace_back(line.text);
    return lines;
}

}  // namespace weft::config
