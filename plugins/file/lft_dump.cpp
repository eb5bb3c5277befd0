#include "plugins/file/lft_dump.hpp"

#include <boost/algorithm/string/replace.hpp>
#include <weft/routing.h>

namespace weft::routing {
namespace {

constexpr std::uint64_t kHighestUnicastLid = 0xbfff;

/// A dump is often copied from a terminal, which adds colour codes, or from a web page, which adds no-break spaces.
std::string as_displayed(std::string_view line) {
    std::string text = boost::replace_all_copy(std::string(line), "\u00a0", " ");
    for (std::size_t at = text.find("\x1b["); at != std::string::npos; at = text.find("\x1b[", at)) {
        const std::size_t last = std::min(text.find_first_not_of("0123456789;?", at + 2), text.size());
        text.erase(at, last + 1 - at);
    }
    return text;
}

/// The GUID that follows the first of `words` to be `label`.
std::optional<std::uint64_t> guid_after(std::string_view label, const std::vector<std::string_view>& words,
                                        const Line& line) {
    for (std::size_t at = 0; at + 1 < words.size(); ++at) {
        if (words[at] != label || !words[at + 1].starts_with("0x")) continue;
        const auto guid = parse_number(words[at + 1], 16);
        if (!guid) line.fail("{} is not a GUID", quote(words[at + 1]));
        return guid;
    }
    return std::nullopt;
}

DumpedTable read_heading(const std::vector<std::string_view>& words, const Line& line) {
    const auto guid = guid_after("guid", words, line);
    if (!guid) line.fail("the heading names no switch; expected 'guid 0x...'");
    return {*guid};
}

DumpedEntry read_entry(const std::vector<std::string_view>& words, const Line& line) {
    const auto lid = parse_number(words[0], 16);
    if (!lid || *lid > kHighestUnicastLid) line.fail("{} is not a unicast LID", quote(words[0]));
    const auto port = words.size() > 1 ? parse_number(words[1], 10) : std::nullopt;
    if (!port || *port > WEFT_NO_PORT) line.fail("expected a port from 0 to 255 after LID {}", words[0]);
    return {guid_after("portguid", words, line).value_or(0), line.number, static_cast<std::uint16_t>(*lid),
            static_cast<std::uint8_t>(*port)};
}

}  // namespace

std::vector<DumpedTable> read_lft_dump(const TextFile& file) {
    std::vector<DumpedTable> tables;
    bool in_multicast_table = false;
    for (const Line& line : file.lines()) {
        const std::string text = lower_case(trim(as_displayed(line.text)));
        const auto words = split(text, " \t:#()");
        if (text.starts_with('#') || words.empty()) continue;
        if (words.size() > 1 && words[0] == "unicast" && words[1] == "lids") {
            tables.push_back(read_heading(words, line));
            in_multicast_table = false;
        } else if (words[0] == "multicast") {
            in_multicast_table = true;
        } else if (words[0].starts_with("0x") && !in_multicast_table) {
            if (tables.empty()) line.fail("an entry comes before the first 'Unicast lids' heading");
            tables.back().entries.push_back(read_entry(words, line));
        }
    }
    if (tables.empty()) fail("{}: no line starts with 'Unicast lids'; expected the output of dump_fts", file.name);
    return tables;
}

}  // namespace weft::routing
