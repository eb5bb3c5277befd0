#include "routing/sdk/hint_lines.hpp"

#include <algorithm>

#include "base/text.hpp"

namespace weft::routing {

std::optional<std::vector<std::uint64_t>> HintFormat::numbers_in(std::string_view line) const {
    const std::vector<std::string_view> words = split(line, " \t,");
    if (words.size() <= least || words.size() > most + 1) return std::nullopt;
    std::vector<std::uint64_t> numbers;
    for (std::size_t i = 1; i < words.size(); ++i) {
        const auto number = parse_number(words[i], lower_case(words[i]).starts_with("0x") ? 16 : 10);
        if (!number || (key != "ids_guid_file" && (*number < 1 || *number > 255))) return std::nullopt;
        // A weight may equal its port.
        if (most != 2 && std::ranges::count(numbers, *number) > 0) return std::nullopt;
        numbers.push_back(*number);
    }
    return numbers;
}

const std::vector<HintFormat>& hint_formats() {
    static const std::vector<HintFormat> formats{
        {"ids_guid_file", "a number", 1, 1},
        {"hop_weights_file", "a port and a weight, from 1 to 255", 2, 2},
        {"port_prof_ignore_file", "a port, from 1 to 255", 1, 1},
        {"port_search_ordering_file", "its ports, each once and from 1 to 255", 1, 255},
    };
    return formats;
}

const HintFormat* find_hint_format(std::string_view key) {
    const auto found = std::ranges::find(hint_formats(), key, &HintFormat::key);
    return found == hint_formats().end() ? nullptr : &*found;
}

}  // namespace weft::routing
