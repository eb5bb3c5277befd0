#include "routing/graph/next_hops.hpp"

#include <algorithm>

namespace weft::routing {

NextHops::NextHops(const Graph& graph, SwitchId target)
    : target_(target), distance_(graph.switches.size(), WEFT_NONE), entries_(graph.switches.size()) {
    distance_[target] = 0;
    order_.reserve(graph.switches.size());
    hops_.reserve(graph.links.size() / 2);
}

void NextHops::enter(SwitchId id, std::span<const Hop> hops, std::uint32_t nearest) {
    entries_[id] = {static_cast<std::uint32_t>(hops_.size()), static_cast<std::uint32_t>(hops.size())};
    hops_.insert(hops_.end(), hops.begin(), hops.end());
    distance_[id] = nearest + 1;
    order_.push_back(id);
}

void NextHops::add_nearest(SwitchId id, std::span<const Hop> hops) {
    const std::uint32_t* distance = distance_.data();
    std::uint32_t nearest = WEFT_NONE;
    std::uint32_t farthest = 0;
    for (const Hop hop : hops) {
        nearest = std::min(nearest, distance[hop.to]);
        farthest = std::max(farthest, distance[hop.to]);
    }
    if (nearest == WEFT_NONE) return;
    // On a tree, nearly always.
    if (nearest == farthest) return enter(id, hops, nearest);
    const std::size_t first = hops_.size();
    enter(id, {}, nearest);
    for (const Hop hop : hops)
        if (distance[hop.to] == nearest) hops_.push_back(hop);
    entries_[id].count = hops_.size() - first;
}

void NextHops::add(SwitchId id, std::span<const Hop> hops) {
    std::uint32_t nearest = WEFT_NONE;
    for (const Hop hop : hops) nearest = std::min(nearest, distance_[hop.to]);
    enter(id, hops, nearest);
}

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
