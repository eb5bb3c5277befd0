#include "plugins/file/hop_matrix.hpp"

namespace weft::routing {

HopMatrix read_hop_matrix(const TextFile& file) {
    constexpr std::uint64_t kNoWay = 0xff;
    HopMatrix matrix;
    std::optional<std::uint64_t> guid;
    for (const Line& line : file.lines_without_comments()) {
        const std::string text = lower_case(line.text);
        const auto words = split(text, " \t:");
        if (!words.empty() && words[0] == "switch") {
            guid = words.size() > 2 ? parse_number(words[2], 16) : std::nullopt;
            if (!guid) line.fail("expected 'Switch: guid 0x...'");
            continue;
        }
        if (!text.starts_with("0x")) continue;
        const auto lid = parse_number(words[0], 16);
        if (!guid) line.fail("an entry comes before the first 'Switch: guid' heading");
        if (!lid || *lid > 0xbfff || words.size() > 257) line.fail("expected a unicast LID, and a count for each port");
        std::bitset<256>& best = matrix[{*guid, *lid}];
        std::uint64_t fewest = kNoWay;
        for (std::size_t port = 0; port + 1 < words.size(); ++port) {
            const auto hops = parse_number(words[port + 1], 16);
            if (!hops) line.fail("{} is not a hexadecimal hop count", quote(words[port + 1]));
            if (*hops < fewest) best.reset();
            fewest = std::min(fewest, *hops);
            best[port] = *hops == fewest && *hops != kNoWay;
        }
    }
    if (!guid) fail("{}: no line starts with 'Switch: guid'; expected an opensm-lid-matrix.dump", file.name);
    return matrix;
}

}  // namespace weft::routing
