#include "mad/gid.hpp"

#include <arpa/inet.h>
#include <endian.h>

namespace weft {

std::optional<Gid> Gid::parse(std::string_view text) {
    std::array<std::uint64_t, 2> halves{};
    if (inet_pton(AF_INET6, std::string(text).c_str(), halves.data()) != 1) return std::nullopt;
    return Gid{be64toh(halves[0]), be64toh(halves[1])};
}

std::string Gid::text() const {
    const std::array<std::uint64_t, 2> halves{htobe64(prefix), htobe64(guid)};
    std::array<char, INET6_ADDRSTRLEN> buffer{};
    return inet_ntop(AF_INET6, halves.data(), buffer.data(), buffer.size());
}

}  // namespace weft
