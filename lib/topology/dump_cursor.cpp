#include "topology/dump_cursor.hpp"

#include <boost/algorithm/string/predicate.hpp>

#include "topology/builder.hpp"

namespace weft::dump {

std::uint64_t number(std::string_view text, std::string_view what, int base, std::uint64_t most) {
    auto value = parse_number(trim(text), base);
    if (!value && base == 0) value = parse_number(trim(text), 16);
    if (!value) fail("{} is not a valid {}", quote(text), what);
    if (*value > most) fail("{} {} is above the limit of {}", what, *value, most);
    return *value;
}

bool Cursor::skip(std::string_view word) {
    if (!boost::istarts_with(rest_, word)) return false;
    take(word.size());
    return true;
}

void Cursor::skip_to_quote() {
    const std::size_t next = rest_.find_first_of("\"#");
    if (next != std::string_view::npos && rest_[next] == '"') take(next);
}

std::string_view Cursor::digits() { return take(rest_.find_first_not_of("0123456789")); }

std::string_view Cursor::letters() {
    return take(std::ranges::find_if(rest_, [](unsigned char letter) { return !std::isalpha(letter); }) -
                rest_.begin());
}

std::string_view Cursor::word() { return take(rest_.find_first_of(" \t(#\",;")); }

std::string_view Cursor::enclosed(char open, char close, std::string_view what) {
    const std::size_t end = rest_.find(close, 1);
    if (!rest_.starts_with(open) || end == std::string_view::npos)
        fail("expected {}{}{} at {}; the line is garbled or cut short", open, what, close, quote(rest_));
    return take(end + 1).substr(1, end - 1);
}

Guid Cursor::optional_guid() { return rest_.starts_with('(') ? number(enclosed('(', ')', "GUID"), "GUID", 16) : 0; }

std::optional<std::uint8_t> Cursor::optional_port() {
    if (!rest_.starts_with('[')) return std::nullopt;
    return number(enclosed('[', ']', "port"), "port number", 10, kMostPortsPerDevice);
}

std::string_view Cursor::take(std::size_t count) {
    const std::string_view taken = rest_.substr(0, count);
    rest_ = trim(rest_.substr(taken.size()));
    return taken;
}

}  // namespace weft::dump
