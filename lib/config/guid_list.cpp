#include "config/readers.hpp"
#include "config/values.hpp"

namespace weft::config {

std::vector<std::uint64_t> read_guid_list(const TextFile& file) {
    std::vector<std::uint64_t> guids;
    for (const Line& line : file.lines_without_comments()) {
        const std::string_view word = split(line.text).front();
        const auto guid = parse_guid(word);
        if (!guid) line.fail("expected one GUID a line, such as 0x0002c90300001234, not {}", quote(word));
        guids.push_back(*guid);
    }
    return guids;
}

}  // namespace weft::config
