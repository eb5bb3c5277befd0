// The turns of a complete routing on SL 0, with its multicast, kept free of cycles as routes change.
#pragma once

#include <optional>

#include "routing/algo/layered/acyclic_turns.hpp"
#include "routing/algo/layered/lane_graph.hpp"

namespace weft::routing {

class RouteTurns {
public:
    /// `turns` is that of the graph of `lanes`. With `all_ports`, the routes from and to switches count too.
    RouteTurns(const Graph& graph, const LaneGraph& lanes, const TurnGraph& turns, bool all_ports);

    /// Returns false, and is of no further use, if these close a credit loop.
    bool add_unicast(const Result& routes);
    /// Adds the turns of a group of all hosts on a spanning tree, or returns false.
    bool try_multicast(const InTree& tree);
    /// Adds the turns of the paths through a switch that has got another link in `tree`, or returns false.
    /// `flows` says by switch whether hosts send through it.
    bool try_move(const InTree& tree, std::span<const std::uint32_t> flows, SwitchId moved);

private:
    bool is_source(SwitchId id) const { return all_ports_ || graph_.hosts()[id] > 0; }
    bool add_tree(const InTree& tree);
    void want_path(const InTree& tree, LinkId link, LinkId lane);

    const Graph& graph_;
    const LaneGraph& lanes_;
    const bool all_ports_;
    AcyclicTurns turns_;
    std::vector<AcyclicTurns::Turn> wanted_;
    /// By lane, the last change that has followed it to the destination.
    std::vector<std::uint64_t> followed_in_;
    std::uint64_t change_ = 0;
};

/// A multicast tree that is safe on one VL together with the routes between hosts: `wanted` if that will do. Nothing
/// if none is found, or the routes themselves have a credit loop.
std::optional<InTree> fit_multicast_to_routes(const Graph& graph, const Result& routes, const InTree& wanted);

}  // namespace weft::routing
