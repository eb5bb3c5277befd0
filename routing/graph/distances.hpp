// Hop counts between switches, whatever the routing.
#pragma once

#include "routing/graph/graph.hpp"
#include "routing/model/network.hpp"

namespace weft::routing {

/// By switch, the hops to the nearest of `sources`, or WEFT_NONE if there are none.
std::vector<std::uint32_t> distances_from(const Graph& graph, std::span<const SwitchId> sources);
inline std::vector<std::uint32_t> distances_from(const Graph& graph, SwitchId source) {
    return distances_from(graph, std::span(&source, 1));
}
/// The same without the cost of building a Graph.
std::vector<std::uint32_t> distances_from(const Network& network, SwitchId source);

/// A breadth-first spanning tree.
InTree spanning_tree(const Graph& graph, SwitchId root);

/// How far one switch is from a set of others. Less is more central.
struct Eccentricity {
    std::uint32_t farthest = 0;
    std::uint64_t total = 0;
    auto operator<=>(const Eccentricity&) const = default;
};
/// By switch.
std::vector<Eccentricity> eccentricities_from(const Graph& graph, std::span<const SwitchId> sources);

/// The switch of least eccentricity.
SwitchId find_centre(const Graph& graph);

}  // namespace weft::routing
