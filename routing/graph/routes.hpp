// The route walker on the links of a Graph.
#pragma once

#include "routing/graph/graph.hpp"
#include "routing/model/forwarding.hpp"

namespace weft::routing {

/// Calls `visit` with each link that a packet for `lid` takes from the switch `from`, for as long as that returns
/// true. `lfts` has a row for each switch. Returns nothing if the route is a loop.
template <typename Visit>
std::optional<LastHop> walk_route(const Graph& graph, std::span<const Row> lfts, SwitchId from, std::size_t lid,
                                  Visit visit) {
    const auto forwarding_of = [&](SwitchId id) { return Forwarding(lfts[id]); };
    const auto cross = [&](SwitchId id, std::uint8_t port) -> SwitchId {
        const LinkId link = graph.link_at(id, port);
        return link != WEFT_NONE && visit(link) ? graph.to(link) : WEFT_NONE;
    };
    // One more than there are switches, so that `visit` sees every turn of a loop.
    return walk_route(from, lid, graph.switches.size() + 1, forwarding_of, cross);
}

}  // namespace weft::routing
