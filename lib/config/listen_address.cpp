#include "config/listen_address.hpp"

#include <arpa/inet.h>

#include "base/text.hpp"

namespace weft::config {

ListenAddress parse_listen_address(std::string_view text) {
    const std::size_t colon = text.rfind(':');
    const bool has_address = colon != std::string_view::npos;
    std::string address(has_address ? text.substr(0, colon) : "127.0.0.1");
    const bool is_v6 = address.starts_with('[') && address.ends_with(']');
    if (is_v6) address = address.substr(1, address.size() - 2);
    const auto port = parse_number(has_address ? text.substr(colon + 1) : text, 10);
    in6_addr ignored{};
    if (!port || *port > UINT16_MAX || inet_pton(is_v6 ? AF_INET6 : AF_INET, address.c_str(), &ignored) != 1)
        fail("expected a port, or an IP address and a port such as 0.0.0.0:9683 or [::1]:9683, not {}", quote(text));
    return {address, static_cast<std::uint16_t>(*port)};
}

}  // namespace weft::config
