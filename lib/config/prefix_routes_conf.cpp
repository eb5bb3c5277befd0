#include "config/readers.hpp"
#include "config/values.hpp"

namespace weft::config {

std::vector<policy::PrefixRoute> read_prefix_routes(const TextFile& file) {
    constexpr std::size_t kMostRoutes = 4096;
    std::vector<policy::PrefixRoute> routes;
    for (const Line& line : file.lines_without_comments()) {
        const std::vector<std::string_view> words = split(line.text);
        if (words.size() != 2) line.fail("expected a subnet prefix and a router's port GUID, not {}", quote(line.text));
        const auto field = [&](std::string_view word) {
            const auto number = parse_hexadecimal(word);
            if (!number && word != "*") line.fail("expected * or up to 16 hexadecimal digits, not {}", quote(word));
            // OpenSM takes zero for `*` too.
            return number == 0 ? std::nullopt : number;
        };
        routes.push_back({field(words[0]), field(words[1])});
        if (routes.size() > kMostRoutes) line.fail("more than the limit of {} routes", kMostRoutes);
    }
    return routes;
}

}  // namespace weft::config
