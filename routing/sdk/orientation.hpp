// Up and down. Switches stand in one order from top to bottom, so paths that climb and then descend cannot deadlock.
#pragma once

#include "routing/graph/graph.hpp"

namespace weft::routing {

/// A link with its far switch, which saves the inner loops a lookup.
struct Hop {
    LinkId link;
    SwitchId to;
};

class Orientation {
public:
    /// `top_down` holds every switch once.
    Orientation(const Graph& graph, std::vector<SwitchId> top_down);

    const Graph& graph() const { return *graph_; }
    const std::vector<SwitchId>& top_down() const { return top_down_; }
    /// In order of port.
    std::span<const Hop> up(SwitchId id) const { return ups_[id]; }
    std::span<const Hop> down(SwitchId id) const { return downs_[id]; }
    /// The first switch whose ways up lead to the same switches in the same order, as those of a pod's leaves do.
    SwitchId twin(SwitchId id) const { return twins_[id]; }
    /// The switches with nothing above them.
    std::vector<SwitchId> roots() const;
    /// The switches that climbing reaches, nearest first, starting with `id` itself.
    std::vector<SwitchId> at_or_above(SwitchId id) const;

    /// By switch, how many hosts a packet reaches by descending only.
    std::vector<std::uint32_t> hosts_below() const;
    /// How many ordered pairs of hosts have no path that climbs and then descends.
    std::uint64_t host_pairs_without_path() const;

private:
    const Graph* graph_;
    std::vector<SwitchId> top_down_;
    std::vector<std::vector<Hop>> ups_;
    std::vector<std::vector<Hop>> downs_;
    std::vector<SwitchId> twins_;
};

/// By `rank`, which is by switch and lowest at the top, then by GUID.
Orientation orient_by_rank(const Graph& graph, const std::vector<std::uint32_t>& rank);
/// By distance from the nearest root.
Orientation orient_from_roots(const Graph& graph, std::span<const SwitchId> roots);
/// With a single root, every two switches have a legal path.
inline Orientation orient_from_root(const Graph& graph, SwitchId root) { return orient_from_roots(graph, {&root, 1}); }
/// The farther from the nearest host, the higher.
Orientation orient_by_height(const Graph& graph);
/// The closer to all hosts, the higher. On a tree this finds the levels, whatever is missing or attached higher up.
Orientation orient_by_closeness(const Graph& graph);

}  // namespace weft::routing
