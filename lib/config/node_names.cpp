#include "config/readers.hpp"
#include "config/values.hpp"

namespace weft::config {

std::unordered_map<Guid, std::string> read_node_names(const TextFile& file) {
    constexpr std::size_t kLongestName = 256;
    std::unordered_map<Guid, std::string> names;
    for (const Line& line : file.lines_without_comments()) {
        const std::string_view word = split(line.text).front();
        const auto guid = parse_guid(word);
        if (!guid) line.fail("expected a node GUID, such as 0x0002c90300001234, and a name, not {}", quote(word));
        std::string_view name = trim(line.text.substr(word.size()));
        if (name.starts_with('"')) name = trim(name.substr(1, name.find('"', 1) - 1));
        if (name.empty()) line.fail("the GUID has no name");
        if (name.size() > kLongestName) line.fail("a name may have {} bytes", kLongestName);
        names.emplace(*guid, name);
    }
    return names;
}

}  // namespace weft::config
