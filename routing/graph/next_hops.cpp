#include "routing/graph/next_hops.hpp"

#include <algorithm>

namespace weft::routing {

NextHops::NextHops(const Graph& graph, SwitchId target)
    : target_(target), distance_(graph.switches.size(), WEFT_NONE), entries_(graph.switches.size()) {
    distance_[target] = 0;
    order_.reserve(graph.switches.size());
    hops_.reserve(graph.links.size() / 2);
}

std::uint32_t NextHops::least_distance(std::span<const Hop> hops) const {
    std::uint32_t least = WEFT_NONE;
    for (const Hop hop : hops) least = std::min(least, distance_[hop.to]);
    return least;
}

void NextHops::add_within(SwitchId id, std::span<const Hop> hops, std::uint32_t nearest, std::uint32_t farthest) {
    const std::size_t first = hops_.size();
    for (const Hop hop : hops)
        if (distance_[hop.to] <= farthest) hops_.push_back(hop);
    entries_[id] = {static_cast<std::uint32_t>(first), static_cast<std::uint32_t>(hops_.size() - first)};
    distance_[id] = nearest + 1;
    order_.push_back(id);
}

void NextHops::add_nearest(SwitchId id, std::span<const Hop> hops) {
    const std::uint32_t nearest = least_distance(hops);
    if (nearest != WEFT_NONE) add_within(id, hops, nearest, nearest);
}

void NextHops::add(SwitchId id, std::span<const Hop> hops) { add_within(id, hops, least_distance(hops), WEFT_NONE); }

NextHops shortest_hops(const Graph& graph, SwitchId target) {
    NextHops hops(graph, target);
    std::vector<Hop> all;
    const auto add_neighbours = [&](SwitchId reached) {
        for (const LinkId towards : graph.links_from(reached)) {
            const SwitchId id = graph.links[towards].to;
            if (hops.reaches(id)) continue;
            all.clear();
            for (const LinkId link : graph.links_from(id)) all.push_back({link, graph.links[link].to});
            hops.add_nearest(id, all);
        }
    };
    add_neighbours(target);
    for (std::size_t next = 0; next < hops.order().size();) add_neighbours(hops.order()[next++]);
    return hops;
}

NextHops up_down_hops(const Orientation& orientation, SwitchId target) {
    NextHops hops(orientation.graph(), target);
    for (const SwitchId id : orientation.at_or_above(target))
        if (id != target) hops.add_nearest(id, orientation.down(id));
    for (const SwitchId id : orientation.top_down())
        if (!hops.reaches(id)) hops.add_nearest(id, orientation.up(id));
    return hops;
}

}  // namespace weft::routing
