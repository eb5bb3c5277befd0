// Routing with switches that forward, but whose tables cannot be changed.
#pragma once

#include "routing/model/tables.hpp"

namespace weft::routing {

struct Frozen {
    /// By switch, what it holds, of any length. Null for one that can be written.
    std::vector<Row> lfts;
    /// By switch: it is frozen, or can only be reached through one that is.
    std::vector<bool> dependent;
    /// By link: masks may send to it.
    std::vector<bool> multicast;
    /// Their routes must not be able to deadlock with the multicast tree either.
    bool must_fit_multicast = true;
};

/// The proved tables `planned` with the frozen switches' rows, and with other ways for the routes that those break.
/// Routes from and to dependent switches may be lost. Throws an Error if any other is, or for a credit loop.
std::shared_ptr<const Tables> with_frozen_rows(std::shared_ptr<const Tables> planned, const Frozen& frozen);

}  // namespace weft::routing
