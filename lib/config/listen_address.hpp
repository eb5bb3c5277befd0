#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace weft::config {

struct ListenAddress {
    /// Numeric, of either family.
    std::string address;
    std::uint16_t port = 0;
};

/// From PORT, which is on loopback, ADDRESS:PORT or [ADDRESS]:PORT. Throws an Error with the cause.
ListenAddress parse_listen_address(std::string_view text);

}  // namespace weft::config
