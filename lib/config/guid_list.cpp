#include "config/readers.hpp"
#include "config/values.hpp"

namespace weft::config {

std::string flaw_in_guid_list(std::string_view line) {
    const std::string_view word = split(line).front();
    if (parse_guid(word)) return {};
    return fmt::format("expected one GUID a line, such as 0x0002c90300001234, not {}", quote(word));
}

std::vector<std::uint64_t> read_guid_list(const TextFile& file) {
    std::vector<std::uint64_t> guids;
    for (const Line& line : file.lines_without_comments()) {
        const auto guid = parse_guid(split(line.text).front());
        if (!guid) line.fail("{}", flaw_in_guid_list(line.text));
        guids.push_back(*guid);
    }
    return guids;
}

}  // namespace weft::config
