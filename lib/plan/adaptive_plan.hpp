// Which switches are to be on adaptive routing, and what they and the hosts are to be told.
#pragma once

#include <set>

#include "config/settings.hpp"
#include "events/problem.hpp"
#include "model/fabric.hpp"
#include "routing/adaptive/spread.hpp"

namespace weft {

/// All of the model that groups depend on.
struct AdaptiveInput {
    routing::Adaptivity adaptivity;
    /// By node GUID.
    std::unordered_map<Guid, routing::GroupRow> held;
};

/// Null if no switch is to have groups, or has to keep some. `frozen` has node GUIDs.
std::shared_ptr<const AdaptiveInput> adaptive_input(const Fabric& fabric, const Settings& settings,
                                                    const std::set<Guid>& frozen);

/// The switch's ARInfo with the settings in it.
Attribute wanted_ar_info(const Attribute& held, const Settings& settings);
/// The same with all that makes a switch ignore its standard LFT turned off.
Attribute without_adaptive_routing(const Attribute& held);
/// Whether a switch with `held` forwards as one with `wanted` would.
bool shows_ar_info(const Attribute& wanted, const Attribute& held);
/// Whether it is on with nothing but what Weft uses: one sub-group, and neither hashing nor notifications.
bool is_plain_ar_info(const Attribute& held);

/// On adaptive routing, Weft's mark in LinearFDBTop is one lower. A manager that does not ask for ARInfo then takes the
/// table for another's, and writes all of it.
unsigned adaptive_top(const Node& node, unsigned highest_lid, unsigned least);
bool has_adaptive_top(const Node& node, unsigned highest_running_lid);

/// The SLs on which hosts must expect packets out of order.
std::uint16_t reordered_sls(const Settings& settings);

/// Why switches and hosts that offer adaptive routing do without, for the status.
std::vector<Problem> adaptive_problems(const Fabric& fabric, const Settings& settings);

}  // namespace weft
