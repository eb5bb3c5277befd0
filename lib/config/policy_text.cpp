#include "config/policy_text.hpp"

#include "mad/rate.hpp"

namespace weft::config {

std::uint64_t number_at(const Line& line, std::string_view what, std::string_view text, std::uint64_t least,
                        std::uint64_t most) {
    const auto number = parse_number(text);
    if (!number || *number < least || *number > most)
        line.fail("{}: expected a number from {} to {}, not {}", what, least,
                  most > 255 ? fmt::format("{:#x}", most) : std::to_string(most), quote(text));
    return *number;
}

std::uint8_t mtu_code_at(const Line& line, std::string_view what, std::string_view text) {
    const std::uint64_t code = parse_number(text).value_or(0);
    if (code < 1 || code > 5)
        line.fail("{}: expected a code from 1 (256 bytes) to 5 (4096 bytes), not {}", what, quote(text));
    return code;
}

std::uint8_t rate_code_at(const Line& line, std::string_view what, std::string_view text) {
    const std::uint64_t code = parse_number(text).value_or(0);
    if (code > 63 || rate_code_mbps(code) == 0)
        line.fail("{}: expected a rate code, such as 3 (10 Gb/s), 7 (40 Gb/s) or 16 (100 Gb/s), not {}", what,
                  quote(text));
    return code;
}

}  // namespace weft::config
