#include "config/readers.hpp"
#include "config/values.hpp"

namespace weft::config {
namespace {

struct NameLine {
    explicit NameLine(std::string_view line) : word(line.substr(0, line.find_first_of(" \t\"#"))) {
        const std::string_view rest = trim(line.substr(word.size()));
        // Between quotes, # is a letter.
        name = trim(rest.starts_with('"') ? rest.substr(1, rest.find('"', 1) - 1) : rest.substr(0, rest.find('#')));
    }

    std::string_view word;
    std::string_view name;
};

}  // namespace

std::string flaw_in_name_map(std::string_view line) {
    constexpr std::size_t kLongestName = 256;
    const auto [word, name] = NameLine(line);
    if (!parse_guid(word))
        return fmt::format("expected a node GUID, such as 0x0002c90300001234, and a name, not {}", quote(line));
    if (name.empty()) return "the GUID has no name";
    return name.size() > kLongestName ? fmt::format("a name may have {} bytes", kLongestName) : "";
}

std::unordered_map<Guid, std::string> read_node_names(const TextFile& file) {
    std::unordered_map<Guid, std::string> names;
    for (const Line& line : file.lines()) {
        if (line.text.starts_with('#')) continue;
        if (const std::string flaw = flaw_in_name_map(line.text); !flaw.empty()) line.fail("{}", flaw);
        const auto [word, name] = NameLine(line.text);
        names.emplace(parse_guid(word).value_or(0), name);
    }
    return names;
}

}  // namespace weft::config
