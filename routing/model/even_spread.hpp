// A model of adaptive routing: each switch splits a flow evenly over the ports of its group. Real switches choose by
// load, so this says what the groups allow, and not what will be measured.
#pragma once

#include "routing/model/forwarding.hpp"

namespace weft::routing {

/// Calls `visit` with each port of a set, in order.
template <typename Visit>
void for_each_port(const PortSet& ports, Visit visit) {
    for (std::size_t port = ports._Find_first(); port < ports.size(); port = ports._Find_next(port))
        visit(static_cast<std::uint8_t>(port));
}

/// Follows a flow from the switch `at`, with `forwarding_of` and `cross` as for `walk_route`. `visit(switch, port,
/// share)` gets every port that a part of it leaves by, the last one too, and WEFT_NO_PORT where a part is dropped.
/// Parts that reach a switch after different numbers of hops are reported apart. Returns false if the flow has not
/// ended within `most_switches`.
template <typename ForwardingOf, typename Cross, typename Visit>
bool walk_spread(std::uint32_t at, std::size_t lid, std::size_t most_switches, ForwardingOf forwarding_of, Cross cross,
                 Visit visit) {
    using Part = std::pair<std::uint32_t, double>;
    std::vector<Part> front{{at, 1.0}};
    std::vector<Part> next;
    const auto leave = [&](std::uint32_t from, std::uint8_t port, double share) {
        visit(from, port, share);
        const std::uint32_t to = cross(from, port);
        if (to == WEFT_NONE) return;
        const auto place = std::ranges::lower_bound(next, to, {}, &Part::first);
        if (place != next.end() && place->first == to)
            place->second += share;
        else
            next.emplace(place, to, share);
    };
    for (std::size_t passed = 0; passed < most_switches && !front.empty(); ++passed) {
        for (const Part& part : front) {
            const Forwarding forwarding = forwarding_of(part.first);
            const std::size_t ways = forwarding.spreads(lid) ? forwarding.group(lid)->count() : 0;
            if (ways == 0) {
                leave(part.first, forwarding.port(lid), part.second);
                continue;
            }
            const double share = part.second / static_cast<double>(ways);
            for_each_port(*forwarding.group(lid), [&](std::uint8_t port) { leave(part.first, port, share); });
        }
        front.swap(next);
        next.clear();
    }
    return front.empty();
}

}  // namespace weft::routing
