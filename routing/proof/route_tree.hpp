// The routes of all switches to one LID. They should form a tree, which is then walked from its leaves.
#pragma once

#include <functional>

#include "routing/model/tables.hpp"
#include "routing/proof/wiring.hpp"

namespace weft::proof {

class RouteTree {
public:
    explicit RouteTree(const routing::Graph& graph);

    /// `ports` is the LID's entry by switch, and must stay valid while the tree is in use.
    void trace(Destination destination, const std::uint8_t* ports);

    const Destination& destination() const { return destination_; }
    SwitchId target() const { return destination_.endpoint->attached_to; }
    /// The switches, other than the target, whose routes arrive. Each comes before the one that it sends to.
    std::span<const SwitchId> order() const { return {order_.data(), order_size_}; }
    std::uint8_t port(SwitchId id) const { return ports_[id]; }
    LinkId link(SwitchId id) const { return graph_.link_at(id, ports_[id]); }
    std::uint32_t slot(SwitchId id) const { return slots_[id]; }
    SwitchId next(SwitchId id) const { return next_[id]; }
    /// The switches whose routes do not arrive, in order.
    const std::vector<SwitchId>& cut_off() const { return cut_off_; }
    /// What becomes of the route of one of those, in names.
    std::string describe_fault() const;

private:
    void sort_leaves_first();
    void drop_cut_off();

    const routing::Graph& graph_;
    /// One past the last switch: where entries lead that name no link.
    const SwitchId nowhere_;
    Destination destination_;
    const std::uint8_t* ports_ = nullptr;
    std::vector<std::uint32_t> slots_;
    std::vector<SwitchId> next_;
    std::vector<std::uint32_t> children_;
    std::vector<SwitchId> order_;
    std::size_t order_size_ = 0;
    std::vector<SwitchId> cut_off_;
};

/// Calls `visit` for each destination, from several threads and in no fixed order.
void for_each_tree(const routing::Graph& graph, const std::vector<routing::Row>& lfts,
                   std::span<const Destination> destinations, const std::function<void(const RouteTree&)>& visit);

}  // namespace weft::proof
