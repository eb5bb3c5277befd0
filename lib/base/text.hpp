// What every file reader shares: lines as people save them, numbers, and messages that name the place.
#pragma once

#include <cstdint>
#include <cstring>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/error.hpp"

namespace weft {

constexpr std::size_t kMebibyte = std::size_t{1} << 20;

struct Line {
    std::string_view file;
    int number = 0;
    /// Without its line end and surrounding blanks.
    std::string_view text;

    /// "opensm.conf:12"
    std::string place() const { return fmt::format("{}:{}", file, number); }

    template <typename... Args>
    std::string message(fmt::format_string<Args...> format, Args&&... args) const {
        return fmt::format("{}: {}", place(), fmt::format(format, std::forward<Args>(args)...));
    }
    template <typename... Args>
    [[noreturn]] void fail(fmt::format_string<Args...> format, Args&&... args) const {
        throw Error(message(format, std::forward<Args>(args)...));
    }
};

struct TextFile {
    std::string name;
    std::string text;

    /// The lines that are not blank. They point into this object.
    std::vector<Line> lines() const;
    /// The same, with `#` comments removed.
    std::vector<Line> lines_without_comments() const;
};

/// Throws if the file is unreadable, is not text, or is longer than `limit` bytes.
TextFile read_text_file(const std::string& path, std::size_t limit);

/// A file that we may not look at is not absent, so that it is reported and not passed over.
bool is_absent(const std::string& path);

/// Whether the path takes a file for a folder, which is one way to be absent.
bool runs_through_file(const std::string& path);

/// Whether the path ends in .yaml or .yml, in any letter case.
bool names_yaml(std::string_view path);

std::string_view trim(std::string_view text);
std::string lower_case(std::string_view text);
/// Splits at any of `separators` and drops empty pieces.
std::vector<std::string_view> split(std::string_view text, std::string_view separators = " \t");
std::string join(const std::vector<std::string>& pieces, std::string_view separator);
/// "a, b, c and 12 more"
std::string join_some(std::vector<std::string> names, std::size_t most);

/// Puts node2 before node10.
struct NaturalOrder {
    bool operator()(const std::string& a, const std::string& b) const { return strverscmp(a.c_str(), b.c_str()) < 0; }
};

/// Reports carry GUIDs in this form too, because many JSON readers round numbers of 64 bits.
std::string guid_text(std::uint64_t guid);

/// Base 0 follows C: `0x` is hexadecimal and a leading zero octal. Base 16 takes an optional `0x`.
std::optional<std::uint64_t> parse_number(std::string_view text, int base = 0);

/// Untrusted bytes as one line of printable ASCII; anything else becomes `\xNN`.
std::string printable(std::string_view text);
/// Untrusted input, shortened and in quotes, for a message.
std::string quote(std::string_view text);

}  // namespace weft
