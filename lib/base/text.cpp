#include "base/text.hpp"

#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <charconv>
#include <cstdio>
#include <cstring>
#include <memory>

namespace weft {

std::vector<Line> TextFile::lines() const {
    constexpr std::string_view kByteOrderMark = "\xef\xbb\xbf";
    std::string_view rest = text;
    if (rest.starts_with(kByteOrderMark)) rest.remove_prefix(kByteOrderMark.size());
    std::vector<Line> result;
    for (int number = 1; !rest.empty(); ++number) {
        const std::string_view whole = rest.substr(0, rest.find('\n'));
        // A lone CR also ends a line, but editors do not count it.
        for (const std::string_view piece : split(whole, "\r"))
            if (!trim(piece).empty()) result.push_back({name, number, trim(piece)});
        rest.remove_prefix(std::min(rest.size(), whole.size() + 1));
    }
    return result;
}

std::vector<Line> TextFile::lines_without_comments() const {
    std::vector<Line> result = lines();
    for (Line& line : result) line.text = trim(line.text.substr(0, line.text.find('#')));
    std::erase_if(result, [](const Line& line) { return line.text.empty(); });
    return result;
}

TextFile read_text_file(const std::string& path, std::size_t limit) {
    const std::unique_ptr<std::FILE, int (*)(std::FILE*)> file(std::fopen(path.c_str(), "rbe"), std::fclose);
    if (!file) fail("{}: {}", path, std::strerror(errno));
    const auto check_size = [&](std::size_t size) {
        if (size > limit) fail("{}: larger than the limit of {} MiB", path, limit / kMebibyte);
    };
    if (struct stat status{}; fstat(fileno(file.get()), &status) == 0) check_size(status.st_size);
    TextFile result{path, {}};
    std::array<char, 65536> chunk{};
    while (const std::size_t count = std::fread(chunk.data(), 1, chunk.size(), file.get())) {
        if (std::memchr(chunk.data(), 0, count))
            fail("{}: not plain text; unpack it, or save it as ASCII or UTF-8", path);
        result.text.append(chunk.data(), count);
        check_size(result.text.size());
    }
    if (std::ferror(file.get())) fail("{}: {}", path, std::strerror(errno));
    return result;
}

bool is_absent(const std::string& path) {
    return access(path.c_str(), F_OK) != 0 && (errno == ENOENT || errno == ENOTDIR);
}

bool runs_through_file(const std::string& path) { return access(path.c_str(), F_OK) != 0 && errno == ENOTDIR; }

bool names_yaml(std::string_view path) {
    const std::string lower = lower_case(path);
    return lower.ends_with(".yaml") || lower.ends_with(".yml");
}

std::string_view trim(std::string_view text) {
    constexpr std::string_view kBlanks = " \t\r\n\f\v";
    const std::size_t first = text.find_first_not_of(kBlanks);
    if (first == std::string_view::npos) return {};
    return text.substr(first, text.find_last_not_of(kBlanks) - first + 1);
}

std::string lower_case(std::string_view text) {
    std::string result(text);
    for (char& letter : result) letter = static_cast<char>(std::tolower(static_cast<unsigned char>(letter)));
    return result;
}

std::vector<std::string_view> split(std::string_view text, std::string_view separators) {
    std::vector<std::string_view> pieces;
    while (!text.empty()) {
        const std::size_t end = std::min(text.find_first_of(separators), text.size());
        if (end > 0) pieces.push_back(text.substr(0, end));
        text.remove_prefix(std::min(end + 1, text.size()));
    }
    return pieces;
}

std::string join(const std::vector<std::string>& pieces, std::string_view separator) {
    std::string result;
    for (const std::string& piece : pieces) {
        if (&piece != pieces.data()) result += separator;
        result += piece;
    }
    return result;
}

std::string join_some(std::vector<std::string> names, std::size_t most) {
    if (names.size() <= most) return join(names, ", ");
    const std::size_t others = names.size() - most;
    names.resize(most);
    return fmt::format("{} and {} more", join(names, ", "), others);
}

std::string guid_text(std::uint64_t guid) { return fmt::format("{:#018x}", guid); }

std::optional<std::uint64_t> parse_number(std::string_view text, int base) {
    if (base != 10 && (text.starts_with("0x") || text.starts_with("0X"))) {
        text.remove_prefix(2);
        base = 16;
    }
    if (base == 0) base = text.starts_with('0') ? 8 : 10;
    std::uint64_t value = 0;
    const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value, base);
    if (error != std::errc{} || end != text.data() + text.size()) return std::nullopt;
    return value;
}

std::string printable(std::string_view text) {
    std::string result;
    for (const char letter : text) {
        if (letter >= ' ' && letter <= '~')
            result += letter;
        else
            result += fmt::format("\\x{:02x}", static_cast<unsigned char>(letter));
    }
    return result;
}

std::string quote(std::string_view text) {
    constexpr std::size_t kLongest = 80;
    return fmt::format("'{}{}'", printable(text.substr(0, kLongest)), text.size() > kLongest ? "..." : "");
}

}  // namespace weft
