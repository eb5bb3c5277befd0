#include "routing/proof/dependency_graph.hpp"

#include <algorithm>
#include <utility>

namespace weft::proof {
namespace {

/// By lane, its place in a topological order; WEFT_NONE for the lanes on or before a cycle.
std::vector<std::uint32_t> rank_lanes(const DependencySet& edges) {
    std::vector<std::uint32_t> ranks(edges.lane_count(), WEFT_NONE);
    std::uint32_t rank = edges.lane_count();
    for (const std::uint32_t lane : edges.lanes_last_first()) ranks[lane] = --rank;
    return ranks;
}

/// Every lane without a rank has a successor without one, so a walk along those ends up on a cycle.
std::uint32_t walk_to_cycle(const DependencySet& edges, const std::vector<std::uint32_t>& ranks, std::uint32_t lane) {
    std::vector<bool> seen(ranks.size());
    while (!seen[lane]) {
        seen[lane] = true;
        edges.for_each_successor(lane, [&](std::uint32_t later) {
            if (ranks[later] == WEFT_NONE) lane = later;
        });
    }
    return lane;
}

std::vector<Lane> shortest_cycle_through(const DependencySet& edges, std::uint32_t start) {
    std::vector<std::uint32_t> towards_start(edges.lane_count(), WEFT_NONE);
    std::vector<std::uint32_t> queue{start};
    for (std::size_t next = 0; towards_start[start] == WEFT_NONE; ++next)
        edges.for_each_predecessor(queue[next], [&](std::uint32_t earlier) {
            if (towards_start[earlier] != WEFT_NONE) return;
            towards_start[earlier] = queue[next];
            queue.push_back(earlier);
        });
    std::vector<Lane> cycle{edges.lane(start)};
    for (std::uint32_t lane = towards_start[start]; lane != start; lane = towards_start[lane])
        cycle.push_back(edges.lane(lane));
    return cycle;
}

}  // namespace

std::vector<Lane> find_cycle(const DependencySet& edges) {
    const std::vector<std::uint32_t> ranks = rank_lanes(edges);
    const auto stuck = std::ranges::find(ranks, WEFT_NONE);
    if (stuck == ranks.end()) return {};
    return shortest_cycle_through(edges, walk_to_cycle(edges, ranks, stuck - ranks.begin()));
}

DependencyGraph::DependencyGraph(DependencySet edges, std::vector<std::uint32_t> ranks)
    : edges_(std::move(edges)), ranks_(std::move(ranks)), seen_(ranks_.size()) {}

std::optional<DependencyGraph> DependencyGraph::from(DependencySet edges) {
    std::vector<std::uint32_t> ranks = rank_lanes(edges);
    if (std::ranges::find(ranks, WEFT_NONE) != ranks.end()) return std::nullopt;
    return DependencyGraph(std::move(edges), std::move(ranks));
}

DependencyGraph DependencyGraph::carried_over(const Renumbering& change) const {
    DependencySet edges = edges_.carried_over(change);
    std::vector<std::uint32_t> ranks(edges.lane_count(), WEFT_NONE);
    std::uint32_t unused_rank = 0;
    for (std::uint32_t number = 0; number < ranks_.size(); ++number) {
        const Lane now{change.links[edges_.lane(number).link], edges_.lane(number).vl};
        if (now.link != WEFT_NONE) ranks[edges.number(now)] = ranks_[number];
        unused_rank = std::max(unused_rank, ranks_[number] + 1);
    }
    for (std::uint32_t& rank : ranks)
        if (rank == WEFT_NONE) rank = unused_rank++;
    return {std::move(edges), std::move(ranks)};
}

DependencyGraph DependencyGraph::without_edges() const { return {{edges_.wiring(), edges_.vls()}, ranks_}; }

bool DependencyGraph::try_add(std::span<const Dependency> edges) {
    std::vector<Dependency> added;
    if (add_each(edges, added)) return true;
    for (const Dependency edge : added) edges_.remove(edge);
    return false;
}

bool DependencyGraph::allows(std::span<const Dependency> edges) {
    std::vector<Dependency> added;
    const bool acyclic = add_each(edges, added);
    for (const Dependency edge : added) edges_.remove(edge);
    return acyclic;
}

bool DependencyGraph::add_each(std::span<const Dependency> edges, std::vector<Dependency>& added) {
    for (const Dependency edge : edges) {
        if (const unsigned vl = std::max(edge.from.vl, edge.to.vl); vl >= edges_.vls())
            *this = *from(edges_.widened(vl + 1));
        if (edges_.contains(edge)) continue;
        if (!order_before(edges_.number(edge.from), edges_.number(edge.to))) return false;
        edges_.add(edge);
        added.push_back(edge);
    }
    return true;
}

/// Returns nothing if `last` is among them.
DependencyGraph::Lanes DependencyGraph::descendants_up_to(std::uint32_t start, std::uint32_t last) {
    Lanes found{start};
    seen_[start] = true;
    for (std::size_t next = 0; next < found.size() && !seen_[last]; ++next)
        edges_.for_each_successor(found[next], [&](std::uint32_t lane) {
            if (ranks_[lane] > ranks_[last] || seen_[lane]) return;
            seen_[lane] = true;
            found.push_back(lane);
        });
    const bool closes_cycle = seen_[last];
    for (const std::uint32_t lane : found) seen_[lane] = false;
    return closes_cycle ? Lanes{} : found;
}

DependencyGraph::Lanes DependencyGraph::ancestors_down_to(std::uint32_t start, std::uint32_t first) {
    Lanes found{start};
    seen_[start] = true;
    for (std::size_t next = 0; next < found.size(); ++next)
        edges_.for_each_predecessor(found[next], [&](std::uint32_t lane) {
            if (ranks_[lane] <= ranks_[first] || seen_[lane]) return;
            seen_[lane] = true;
            found.push_back(lane);
        });
    for (const std::uint32_t lane : found) seen_[lane] = false;
    return found;
}

bool DependencyGraph::order_before(std::uint32_t from, std::uint32_t to) {
    if (ranks_[from] < ranks_[to]) return true;
    const Lanes later = descendants_up_to(to, from);
    if (later.empty()) return false;
    // Each is a rank and then a lane, since plain numbers sort much faster.
    const auto in_order = [&](const Lanes& lanes) {
        std::vector<std::uint64_t> keys;
        keys.reserve(lanes.size());
        for (const std::uint32_t lane : lanes) keys.push_back(std::uint64_t{ranks_[lane]} << 32 | lane);
        std::ranges::sort(keys);
        return keys;
    };
    const std::vector<std::uint64_t> first = in_order(ancestors_down_to(from, to));
    const std::vector<std::uint64_t> then = in_order(later);
    std::vector<std::uint64_t> places(first.size() + then.size());
    std::ranges::merge(first, then, places.begin());
    for (std::size_t n = 0; n < places.size(); ++n) {
        const std::uint64_t key = n < first.size() ? first[n] : then[n - first.size()];
        ranks_[static_cast<std::uint32_t>(key)] = places[n] >> 32;
    }
    return true;
}

}  // namespace weft::proof
