#pragma once

#include "routing/transition/write_order.hpp"
#include "sweep/lft_writer.hpp"

namespace weft {

/// Takes the forwarding tables from what they hold to the plan, in an order that is safe under traffic.
class RouteMover {
public:
    explicit RouteMover(Writer& writer) : writer_(writer), fabric_(writer.fabric()), lfts_(writer) {}

    /// What must come before new links between switches open: whole tables for idle switches, and clearing.
    Task prepare();
    /// Stops at a stage that some switch does not take, since the next would rely on it.
    Task move();
    const LftFigures& figures() const { return lfts_.figures(); }

private:
    Task work_out_order();
    std::shared_ptr<const routing::Tables> tables_on_all_links() const;
    routing::Holdings holdings(const routing::Network& network) const;
    Task write_stage(unsigned stage);

    Writer& writer_;
    Fabric& fabric_;
    LftWriter lfts_;
    /// The network that the order is for.
    std::shared_ptr<const routing::Network> network_;
    std::shared_ptr<routing::WriteOrder> order_;
};

}  // namespace weft
