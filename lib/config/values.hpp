// Settings as text. Each parser throws an Error that says what is expected; the caller adds the place.
#pragma once

#include <string_view>

#include "config/settings.hpp"

namespace weft::config {

/// C syntax, or the sixteen hexadecimal digits that tools print without `0x`, with or without colons.
std::optional<std::uint64_t> parse_guid(std::string_view text);
/// On a command line a GUID is hexadecimal whatever its length.
std::optional<std::uint64_t> parse_hexadecimal(std::string_view text);
std::optional<bool> parse_boolean(std::string_view text);

unsigned parse_in_range(std::string_view text, unsigned least, unsigned most);
/// Split at commas and blanks.
std::vector<std::string> parse_words(std::string_view text);
/// A lone 0 is the empty list.
std::vector<std::uint64_t> parse_port_guids(std::string_view text);
std::vector<VlWeight> parse_vl_arbitration(std::string_view text);
std::array<std::uint8_t, 16> parse_sl2vl(std::string_view text);
/// `name=value,...`. A piece without `=` continues the value before it, so that a value may be a list.
std::vector<routing::Option> parse_engine_options(std::string_view text);

/// For a message. A forgotten blank makes a value part of its key, and the value may be secret, so numbers are cut off.
std::string quote_unknown_key(std::string_view key);
/// For the same reason, with dots in place of each word that may be a key's value.
std::string without_long_numbers(std::string_view text);

}  // namespace weft::config
