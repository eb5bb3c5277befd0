// The routes that the switches of a Fabric hold.
#pragma once

#include "model/fabric.hpp"
#include "routing/model/forwarding.hpp"

namespace weft {

/// The most switches that a path may pass.
constexpr std::size_t kLongestPath = 64;

struct Hop {
    NodeId node = kNoNode;
    std::uint8_t in = 0;
    std::uint8_t out = 0;
};

/// What the switch would do with `lft`, given its LinearFDBTop.
inline routing::Forwarding forwarding_of(const Node& node, const LftRow& lft) {
    return routing::Forwarding(lft, node.switch_info[IB_SW_LINEAR_FDB_TOP_F], node.groups.get());
}
/// It forwards nothing if the node is no switch, or its LFT is unknown. A frozen switch goes on with its last one.
inline routing::Forwarding forwarding_of(const Node& node) { return forwarding_of(node, node.likely_lft()); }

/// Follows a packet for `lid` that arrives at the port `at`. Calls `visit` with each hop that leaves by a cable or by
/// port 0, for as long as that returns true. Returns the end port that receives the packet, if any does.
/// A caller that knows which port has the LID names it as `target`, which saves a cache miss on the last node.
template <typename Visit>
PortRef walk_route(const Fabric& fabric, PortRef at, Lid lid, Visit visit, PortRef target = {}) {
    if (!at || !fabric[at.node].is_switch()) return at;
    const auto cross = [&](NodeId node, std::uint8_t out) -> std::uint32_t {
        const Hop hop{node, at.number, out};
        at = {};
        if (out > fabric[node].port_count()) return WEFT_NONE;
        const PortRef next = out == 0 ? PortRef{node, 0} : fabric[node].ports[out].peer;
        if (!next || !visit(hop)) return WEFT_NONE;
        at = next;
        return out != 0 && next != target && fabric[next.node].is_switch() ? next.node : WEFT_NONE;
    };
    const auto lft_of = [&](NodeId node) { return forwarding_of(fabric[node]); };
    return routing::walk_route(at.node, lid, kLongestPath, lft_of, cross) ? at : PortRef{};
}

}  // namespace weft
