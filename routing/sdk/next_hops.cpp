#include "routing/sdk/next_hops.hpp"

#include <algorithm>

namespace weft::routing {
namespace {

/// Those of a switch's links up that lead nearest to the target.
struct Choice {
    /// WEFT_NONE until the choice is made.
    std::uint32_t count = WEFT_NONE;
    std::uint32_t nearest = WEFT_NONE;
    std::uint32_t first_pick = 0;
};

/// Unless it is all of them or none, their indexes are appended to `picks`.
Choice choose_nearest(std::span<const Hop> up, const std::uint32_t* distance, std::vector<std::uint8_t>& picks) {
    std::uint32_t nearest = WEFT_NONE;
    std::uint32_t farthest = 0;
    for (const Hop hop : up) {
        nearest = std::min(nearest, distance[hop.to]);
        farthest = std::max(farthest, distance[hop.to]);
    }
    if (nearest == WEFT_NONE) return {0};
    if (nearest == farthest) return {static_cast<std::uint32_t>(up.size()), nearest};
    const auto first = static_cast<std::uint32_t>(picks.size());
    picks.resize(first + up.size());
    std::uint8_t* const picked = &picks[first];
    std::uint32_t count = 0;
    for (std::size_t n = 0; n < up.size(); ++n) {
        picked[count] = n;
        count += distance[up[n].to] == nearest;
    }
    picks.resize(first + count);
    return {count, nearest, first};
}

}  // namespace

NextHops::NextHops(const Graph& graph, SwitchId target)
    : target_(target), distance_(graph.switches.size(), WEFT_NONE), entries_(graph.switches.size()) {
    distance_[target] = 0;
    order_.reserve(graph.switches.size());
    hops_.reserve(graph.switches.size());
}

void NextHops::enter(SwitchId id, std::span<const Hop> hops, std::uint32_t nearest) {
    entries_[id] = {nullptr, static_cast<std::uint32_t>(hops_.size()), static_cast<std::uint32_t>(hops.size())};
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

/// Breadth first. A switch is visited after all that are nearer to the target.
NextHops shortest_hops(const Graph& graph, SwitchId target) {
    NextHops result(graph, target);
    std::uint32_t* const distance = result.distance_.data();
    std::vector<Hop> hops(graph.links.size() / 2 + 1);
    std::uint32_t count = 0;
    const auto visit = [&](SwitchId at) {
        const std::uint32_t first = count;
        const std::uint32_t here = distance[at];
        for (const LinkId link : graph.links_from(at)) {
            const SwitchId to = graph.to(link);
            hops[count] = {link, to};
            count += distance[to] < here;
            if (distance[to] != WEFT_NONE) continue;
            distance[to] = here + 1;
            result.order_.push_back(to);
        }
        result.entries_[at] = {nullptr, first, count - first};
    };
    visit(target);
    for (std::size_t next = 0; next < result.order_.size();) visit(result.order_[next++]);
    result.hops_ = std::move(hops);
    return result;
}

/// Breadth first from the target, so that only the links above it are looked at.
void NextHops::add_descents(const Orientation& orientation) {
    const Graph& graph = orientation.graph();
    std::vector<Hop> descents;
    const auto climb_from = [&](SwitchId at) {
        for (const Hop parent : orientation.up(at)) {
            if (!reaches(parent.to)) {
                distance_[parent.to] = distance_[at] + 1;
                order_.push_back(parent.to);
            }
            if (distance_[parent.to] == distance_[at] + 1) descents.push_back({graph.links[parent.link].reverse, at});
        }
    };
    climb_from(target_);
    for (std::size_t next = 0; next < order_.size();) climb_from(order_[next++]);
    // Links are numbered by switch, and then by port.
    std::ranges::sort(descents, {}, &Hop::link);
    for (const Hop hop : descents) {
        Entry& entry = entries_[graph.links[hop.link].from];
        if (entry.count == 0) entry.first = hops_.size();
        ++entry.count;
        hops_.push_back(hop);
    }
}

/// Switches with the same parents choose alike, so the choice is made once for all of them.
void NextHops::add_climbs(const Orientation& orientation) {
    std::vector<Choice> choices(distance_.size());
    std::vector<std::uint8_t> picks;
    for (const SwitchId id : orientation.top_down()) {
        if (reaches(id)) continue;
        const std::span<const Hop> up = orientation.up(id);
        Choice& choice = choices[orientation.twin(id)];
        if (choice.count == WEFT_NONE) choice = choose_nearest(up, distance_.data(), picks);
        if (choice.count == 0) continue;
        const bool takes_all = choice.count == up.size();
        const auto first = static_cast<std::uint32_t>(hops_.size());
        entries_[id] = {takes_all ? up.data() : nullptr, first, choice.count};
        if (!takes_all) {
            hops_.resize(first + choice.count);
            const std::span<const std::uint8_t> picked(&picks[choice.first_pick], choice.count);
            std::ranges::transform(picked, &hops_[first], [&](std::uint8_t n) { return up[n]; });
        }
        distance_[id] = choice.nearest + 1;
        order_.push_back(id);
    }
}

NextHops up_down_hops(const Orientation& orientation, SwitchId target) {
    NextHops hops(orientation.graph(), target);
    hops.add_descents(orientation);
    hops.add_climbs(orientation);
    return hops;
}

}  // namespace weft::routing
