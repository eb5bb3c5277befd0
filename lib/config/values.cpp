#include "config/values.hpp"

#include <algorithm>

#include "base/text.hpp"

namespace weft::config {
namespace {

constexpr std::size_t kGuidDigits = 16;
constexpr std::string_view kListSeparators = ", \t\n";

bool is_in_groups_of_four(std::string_view text) {
    return text.size() == kGuidDigits + 3 && text[4] == ':' && text[9] == ':' && text[14] == ':';
}

bool has_long_number(std::string_view word) {
    constexpr std::ptrdiff_t kMostDigits = 3;
    return lower_case(word).find("0x") != std::string::npos ||
           std::ranges::count_if(word, [](unsigned char letter) { return std::isdigit(letter) != 0; }) > kMostDigits;
}

}  // namespace

std::optional<std::uint64_t> parse_hexadecimal(std::string_view text) {
    std::string digits(text);
    if (is_in_groups_of_four(text)) std::erase(digits, ':');
    return parse_number(digits, 16);
}

std::optional<std::uint64_t> parse_guid(std::string_view text) {
    return text.size() == kGuidDigits || is_in_groups_of_four(text) ? parse_hexadecimal(text) : parse_number(text);
}

std::optional<bool> parse_boolean(std::string_view text) {
    const std::string word = lower_case(text);
    if (word == "true" || word == "yes" || word == "on" || word == "1") return true;
    if (word == "false" || word == "no" || word == "off" || word == "0") return false;
    return std::nullopt;
}

unsigned parse_in_range(std::string_view text, unsigned least, unsigned most) {
    const auto number = parse_number(text);
    if (!number || *number < least || *number > most)
        fail("expected a number from {} to {}, not {}", least, most, quote(text));
    return static_cast<unsigned>(*number);
}

std::vector<std::string> parse_words(std::string_view text) {
    const std::vector<std::string_view> words = split(text, kListSeparators);
    return {words.begin(), words.end()};
}

std::vector<std::uint64_t> parse_port_guids(std::string_view text) {
    std::vector<std::uint64_t> guids;
    if (parse_guid(text) == 0) return guids;
    for (const std::string_view word : split(text, kListSeparators)) {
        const std::uint64_t guid = parse_guid(word).value_or(0);
        if (guid == 0) fail("expected port GUIDs between commas, or 0 for none, not {}", quote(word));
        guids.push_back(guid);
    }
    if (guids.empty()) fail("expected port GUIDs between commas, or 0 for none, not {}", quote(text));
    return guids;
}

std::vector<VlWeight> parse_vl_arbitration(std::string_view text) {
    constexpr std::size_t kMostEntries = 64;
    std::vector<VlWeight> table;
    for (const std::string_view entry : split(text, kListSeparators)) {
        const std::size_t colon = entry.find(':');
        const auto vl = parse_number(entry.substr(0, colon));
        const auto weight = parse_number(colon == std::string_view::npos ? "" : entry.substr(colon + 1));
        if (!vl || !weight || *vl > 14 || *weight > 255)
            fail("expected VL:WEIGHT with a VL up to 14 and a weight up to 255, not {}", quote(entry));
        table.push_back({static_cast<std::uint8_t>(*vl), static_cast<std::uint8_t>(*weight)});
    }
    if (table.size() > kMostEntries) fail("a table holds {} entries, not {}", kMostEntries, table.size());
    return table;
}

std::array<std::uint8_t, 16> parse_sl2vl(std::string_view text) {
    std::array<std::uint8_t, 16> map{};
    const std::vector<std::string_view> entries = split(text, kListSeparators);
    if (entries.size() > map.size()) fail("expected one VL for each of 16 SLs, not {}", entries.size());
    std::ranges::transform(entries, map.begin(), [](std::string_view vl) { return parse_in_range(vl, 0, 15); });
    return map;
}

std::vector<routing::Option> parse_engine_options(std::string_view text) {
    std::vector<routing::Option> options;
    for (const std::string_view piece : split(text, ",")) {
        const std::size_t equals = piece.find('=');
        if (equals == std::string_view::npos && !options.empty()) {
            options.back().value += fmt::format(",{}", trim(piece));
            continue;
        }
        const std::string name(trim(piece.substr(0, equals)));
        if (equals == std::string_view::npos || split(name).size() != 1)
            fail("expected NAME=VALUE, not {}", quote(piece));
        if (std::ranges::count(options, name, &routing::Option::key) > 0) fail("{} is given twice", quote(name));
        options.push_back({name, std::string(trim(piece.substr(equals + 1)))});
    }
    return options;
}

std::string quote_unknown_key(std::string_view key) {
    return has_long_number(key) ? quote(std::string(key.substr(0, key.find_first_of("0123456789"))) + "...")
                                : quote(key);
}

std::string without_long_numbers(std::string_view text) {
    std::string result;
    while (!text.empty()) {
        const std::string_view word = text.substr(0, std::max<std::size_t>(text.find_first_of(" \t,[]{}="), 1));
        const bool is_secret = has_long_number(word) || parse_guid(word).value_or(0) > 0xffff;
        result += is_secret ? "..." : word;
        text.remove_prefix(word.size());
    }
    return result;
}

}  // namespace weft::config
