#include "tools/weft-sim/options.hpp"

#include <algorithm>

#include "base/text.hpp"

namespace weft::sim {

std::string pack(const Words& words) {
    std::string packed;
    for (const std::string& word : words) packed.append(word).push_back('\0');
    return packed;
}

Words unpack(std::string_view packed) {
    Words words;
    for (std::size_t end = 0; (end = packed.find('\0')) != std::string_view::npos; packed.remove_prefix(end + 1))
        words.emplace_back(packed.substr(0, end));
    return words;
}

Options::Options(const Words& words, std::initializer_list<std::string_view> known) {
    const auto end = std::ranges::find(words, "--");
    if (end != words.end()) command.assign(end + 1, words.end());
    for (auto word = words.begin(); word != end; ++word) {
        if (!word->starts_with('-')) {
            operands.push_back(*word);
            continue;
        }
        const std::size_t equals = word->find('=');
        const std::string flag = word->substr(0, equals);
        if (std::ranges::find(known, flag) == known.end())
            throw UsageError(fmt::format("unknown flag {}; see weft-sim --help", quote(flag)));
        if (equals == std::string::npos && ++word == end) throw UsageError(fmt::format("{} needs a value", flag));
        flags[flag].push_back(equals == std::string::npos ? *word : word->substr(equals + 1));
    }
}

std::optional<std::string> Options::value(const std::string& flag) const {
    return flags.contains(flag) ? std::optional(flags.at(flag).back()) : std::nullopt;
}

std::uint64_t Options::number(const std::string& flag, std::uint64_t otherwise, std::uint64_t most) const {
    const std::optional<std::string> text = value(flag);
    if (!text) return otherwise;
    const auto parsed = parse_number(*text, 10);
    if (!parsed || *parsed > most)
        throw UsageError(fmt::format("{}: expected a number from 0 to {}, not {}", flag, most, quote(*text)));
    return *parsed;
}

Duration Options::timeout() const { return std::chrono::seconds(number("--timeout", 60, 86'400)); }

}  // namespace weft::sim
