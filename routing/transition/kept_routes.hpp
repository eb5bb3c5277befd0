// Routes to LIDs that the network lacks, since they lie behind a device that cannot be asked what it is.
#pragma once

#include <set>

#include "routing/model/tables.hpp"

namespace weft::routing {

struct KeptRoutes {
    /// In order.
    std::vector<std::uint16_t> lids;
    /// The switches and ports that lead to such devices.
    std::set<std::pair<std::uint32_t, std::uint8_t>> exits;
    /// By switch, what it holds, of any length. Null for an idle one.
    std::vector<Row> held;
    /// By switch: its table cannot be changed.
    std::vector<bool> frozen;
};

/// The proved tables `planned`, with longer rows if need be, and with the held routes to those LIDs that still reach an
/// exit. A switch whose route is broken gets another that adds no credit loop, if there is one. The SLs of such routes
/// cannot be known, so under a routing with SLs or VL maps they are neither proved nor repaired.
std::shared_ptr<const Tables> with_kept_routes(const Tables& planned, const KeptRoutes& kept);

}  // namespace weft::routing
