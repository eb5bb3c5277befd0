// The lines of the hint files that give numbers after a switch's GUID.
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

namespace weft::routing {

struct HintFormat {
    std::string_view key;
    /// What follows the GUID, for a message.
    std::string_view expected;
    std::size_t least;
    std::size_t most;

    /// Those after the GUID. Nothing if they are not as expected.
    std::optional<std::vector<std::uint64_t>> numbers_in(std::string_view line) const;
};

const std::vector<HintFormat>& hint_formats();
/// Null for any other key.
const HintFormat* find_hint_format(std::string_view key);

}  // namespace weft::routing
