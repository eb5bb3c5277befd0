// The routes to several hosts of one switch. As a rule each switch is equally many hops from all of them. One order of
// the switches then serves them all, and the tables can be walked row by row, as they lie in memory.
#pragma once

#include "routing/proof/route_tree.hpp"

namespace weft::proof {

class RouteBundle {
public:
    static constexpr std::size_t kMostLids = 32;
    template <typename Value>
    using ByLid = std::array<Value, kMostLids>;

    explicit RouteBundle(const routing::Graph& graph);

    /// Returns whether all routes arrive, and after as many hops as those to the first LID. If not, nothing is known.
    bool trace(const std::vector<routing::Row>& lfts, std::span<const Destination> destinations);

    std::span<const Destination> destinations() const { return destinations_; }
    /// All switches but the target, the farthest first.
    const std::vector<SwitchId>& order() const { return order_; }
    bool is_last_hop(SwitchId id) const { return hops_[id] == 1; }
    const ByLid<std::uint8_t>& ports(SwitchId id) const { return ports_[id]; }

private:
    void copy_entries(const std::vector<routing::Row>& lfts);
    void sort_by_hops();

    const routing::Graph& graph_;
    std::span<const Destination> destinations_;
    std::vector<ByLid<std::uint8_t>> ports_;
    std::vector<std::uint8_t> first_ports_;
    RouteTree first_;
    /// By switch. The extra one is for entries that name no link.
    std::vector<std::uint16_t> hops_;
    std::vector<SwitchId> order_;
};

/// Calls `visit` for the bundles among `destinations`, from several threads and in no fixed order. Returns the
/// destinations that are in none, in their order.
std::vector<Destination> for_each_bundle(const routing::Graph& graph, const std::vector<routing::Row>& lfts,
                                         std::span<const Destination> destinations,
                                         const std::function<void(const RouteBundle&)>& visit);

}  // namespace weft::proof
