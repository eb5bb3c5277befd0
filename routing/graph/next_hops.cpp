#include "routing/graph/next_hops.hpp"

#include <algorithm>

namespace weft::routing {
namespace {

/// The switches that `neighbours` leads to from `start`, without it, nearest first.
template <typename Neighbours>
std::vector<SwitchId> breadth_first(const Graph& graph, SwitchId start, Neighbours neighbours) {
    std::vector<SwitchId> queue{start};
    std::vector<std::uint8_t> seen(graph.switches.size());
    seen[start] = true;
    for (std::size_t next = 0; next < queue.size(); ++next)
        for (const Hop hop : neighbours(queue[next]))
            if (!std::exchange(seen[hop.to], true)) queue.push_back(hop.to);
    queue.erase(queue.begin());
    return queue;
}

}  // namespace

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
    std::vector<Hop> buffer;
    const auto neighbours = [&](SwitchId id) -> std::span<const Hop> {
        buffer.clear();
        for (const LinkId link : graph.links_from(id)) buffer.push_back({link, graph.links[link].to});
        return buffer;
    };
    NextHops hops(graph, target);
    for (const SwitchId id : breadth_first(graph, target, neighbours)) hops.add_nearest(id, neighbours(id));
    return hops;
}

NextHops up_down_hops(const Orientation& orientation, SwitchId target) {
    NextHops hops(orientation.graph(), target);
    const auto parents = [&](SwitchId id) { return orientation.up(id); };
    for (const SwitchId id : breadth_first(orientation.graph(), target, parents))
        hops.add_nearest(id, orientation.down(id));
    for (const SwitchId id : orientation.top_down())
        if (!hops.reaches(id)) hops.add_nearest(id, orientation.up(id));
    return hops;
}

}  // namespace weft::routing
