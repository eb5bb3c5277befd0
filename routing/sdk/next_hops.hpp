// Which links may be taken towards a switch. An engine's rules end here; the balancer picks among them.
#pragma once

#include <functional>

#include "routing/sdk/orientation.hpp"

namespace weft::routing {

/// An acyclic graph of candidate links, in which every path ends at one switch.
class NextHops {
public:
    NextHops(const Graph& graph, SwitchId target);

    SwitchId target() const { return target_; }
    /// The switches that reach the target, without it. Each comes after all that it may forward to.
    const std::vector<SwitchId>& order() const { return order_; }
    std::span<const Hop> from(SwitchId id) const {
        const Entry& entry = entries_[id];
        return {entry.borrowed ? entry.borrowed : hops_.data() + entry.first, entry.count};
    }
    /// In hops, or WEFT_NONE.
    std::uint32_t distance(SwitchId id) const { return distance_[id]; }
    bool reaches(SwitchId id) const { return distance_[id] != WEFT_NONE; }
    bool is_complete() const { return order_.size() + 1 == distance_.size(); }

    /// Adds a switch with those of `hops` that are on a shortest way through the switches added so far, if any.
    void add_nearest(SwitchId id, std::span<const Hop> hops);
    /// Adds a switch with all of `hops`: at least one, each leading to a switch that has been added.
    void add(SwitchId id, std::span<const Hop> hops);

private:
    friend NextHops shortest_hops(const Graph& graph, SwitchId target);
    friend NextHops up_down_hops(const Orientation& orientation, SwitchId target);

    struct Entry {
        /// Null if they are in `hops_`.
        const Hop* borrowed = nullptr;
        std::uint32_t first = 0;
        std::uint32_t count = 0;
    };
    void enter(SwitchId id, std::span<const Hop> hops, std::uint32_t nearest);
    void add_descents(const Orientation& orientation);
    void add_climbs(const Orientation& orientation);

    SwitchId target_;
    std::vector<SwitchId> order_;
    std::vector<std::uint32_t> distance_;
    std::vector<Entry> entries_;
    std::vector<Hop> hops_;
};

/// Gives the complete NextHops to a switch. It is called many times, from several threads, and must not vary.
using NextHopRule = std::function<NextHops(SwitchId target)>;

/// All shortest paths.
NextHops shortest_hops(const Graph& graph, SwitchId target);

/// The shortest paths that climb and then descend. A switch that can descend to the target always does: a table
/// cannot tell whether a packet came from above. Switches without such a path are left out.
/// The result points into `orientation`.
NextHops up_down_hops(const Orientation& orientation, SwitchId target);

}  // namespace weft::routing
