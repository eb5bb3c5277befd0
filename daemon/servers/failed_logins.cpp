#include "daemon/servers/failed_logins.hpp"

#include <arpa/inet.h>

#include <algorithm>

namespace weft {
namespace {

/// An IPv6 host can take any address of its /64.
std::string network_of(const std::string& address) {
    in6_addr bytes{};
    const std::string without_zone = address.substr(0, address.find('%'));
    if (inet_pton(AF_INET6, without_zone.c_str(), &bytes) != 1 || IN6_IS_ADDR_V4MAPPED(&bytes)) return address;
    return {bytes.s6_addr, bytes.s6_addr + 8};
}

}  // namespace

unsigned FailedLogins::note(const std::string& address, Moment now) {
    std::erase_if(by_network_, [&](const auto& entry) { return now - entry.second.last >= kMemory; });
    const std::string network = network_of(address);
    const auto last_failure = [](const auto& entry) { return entry.second.last; };
    if (by_network_.size() >= kMostAddresses && !by_network_.contains(network))
        by_network_.erase(std::ranges::min_element(by_network_, {}, last_failure));
    Failures& failures = by_network_[network];
    failures.last = now;
    ++failures.count;
    return failures.count;
}

bool FailedLogins::shuts_out(const std::string& address, Moment now) const {
    const auto found = by_network_.find(network_of(address));
    return found != by_network_.end() && found->second.count >= kMostFailures && now - found->second.last < kMemory;
}

}  // namespace weft
