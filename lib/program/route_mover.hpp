#pragma once

#include "program/lft_writer.hpp"
#include "routing/graph/graph.hpp"
#include "routing/transition/write_order.hpp"

namespace weft {

/// Takes the forwarding tables from what they hold to the plan, in an order that is safe under traffic.
class RouteMover {
public:
    /// `lfts` must have been prepared before `prepare`.
    RouteMover(Writer& writer, LftWriter& lfts) : writer_(writer), fabric_(writer.fabric()), lfts_(lfts) {}

    /// Gives idle switches their whole tables, and works out the order for the others. From `move` on, masks must send
    /// to other switches by no ports but `multicast_exits`.
    Task prepare(std::vector<Place> multicast_exits);
    /// Once `prepare` has succeeded: those of the exits that masks must lose before `clear`, as they could close a
    /// credit loop with the tables that frozen switches keep.
    std::vector<Place> unsafe_multicast_exits() const;
    /// What must come before new links between switches open: clearing, and a drain that lasts at least until `until`.
    Task clear(Time until);
    /// Stops at a stage that some switch does not take, since the next would rely on it.
    Task move();
    /// Once `prepare` has succeeded: there is something to move.
    bool has_moves() const { return order_->stage_count() > 1; }

private:
    std::vector<LftWriter::Update> whole_plan() const;
    Task work_out_order(const std::vector<Place>& multicast_exits);
    std::shared_ptr<const routing::Tables> tables_on_all_links() const;
    routing::Holdings holdings(const routing::Graph& graph, const std::vector<Place>& multicast_exits) const;
    Task write_stage(unsigned stage);

    Writer& writer_;
    const Fabric& fabric_;
    LftWriter& lfts_;
    /// The network that the order is for.
    std::shared_ptr<const routing::Network> network_;
    std::shared_ptr<routing::WriteOrder> order_;
};

}  // namespace weft
