// Adds groups to a static routing. Static routes stay as they are, and serve the packets that must keep their order.
#pragma once

#include <unordered_map>
#include <unordered_set>

#include "routing/model/tables.hpp"

namespace weft::routing {

/// What the devices can do, and the settings allow.
struct Adaptivity {
    struct Switch {
        /// How many groups it holds, `kNoGroup` included.
        unsigned group_capacity = 0;
        /// It chooses among a group's ports by load.
        bool spreads = true;
        /// It leaves a dead port for another of the group by itself, so pinned entries are worth having.
        bool recovers = false;

        bool operator==(const Switch&) const = default;
    };

    /// By node GUID. All others are static.
    std::unordered_map<std::uint64_t, Switch> switches;
    /// By port GUID, the hosts and routers that must get their packets in order.
    std::unordered_set<std::uint64_t> in_order;
    /// By node GUID, the groups of switches that take no Sets, and so keep them.
    std::unordered_map<std::uint64_t, GroupRow> frozen;

    bool operator==(const Adaptivity&) const = default;
};

/// The same routes with groups, proved over every port of every group. Groups that cannot be proved are left out.
/// Null only if the groups of frozen switches do not fit the routes.
/// `held` has, by node GUID, the groups that the switches have now, whose numbers are kept where they can be.
/// `previous` is the last result, or null. What has not changed is shared with it.
std::shared_ptr<const Tables> spread(const std::shared_ptr<const Tables>& proved, const Adaptivity& adaptivity,
                                     const std::unordered_map<std::uint64_t, GroupRow>& held, const Tables* previous);

}  // namespace weft::routing
