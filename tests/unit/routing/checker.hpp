// Plain checks of finished tables, which share no code with the engines.
#pragma once

#include <optional>

#include "routing/model/tables.hpp"

namespace weft::routing {

using Path = std::vector<std::uint32_t>;

std::vector<weft_endpoint> hosts_of(const Tables& tables);
/// The links that a packet takes, or nothing if it does not arrive.
std::optional<Path> trace(const Tables& tables, std::uint32_t from_switch, const weft_endpoint& to,
                          unsigned lid_offset = 0);
/// Empty if every switch reaches every LID, the multicast tree spans the fabric, and hosts cause no credit loop.
/// `with_management` also counts the traffic from and to switches.
std::string find_fault(const Tables& tables, bool with_management = false);
/// The most flows on a link when each of `hosts` sends to the one a fixed number of places on.
unsigned shift_congestion(const Tables& tables, const std::vector<weft_endpoint>& hosts);
/// By link, the host pairs that are routed over it.
std::vector<unsigned> link_loads(const Tables& tables, unsigned lid_offset = 0);

}  // namespace weft::routing
