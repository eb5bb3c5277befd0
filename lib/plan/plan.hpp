// What the devices should hold. Nothing in this folder does I/O.
#pragma once

#include "config/settings.hpp"
#include "model/known_hosts.hpp"
#include "plan/network_builder.hpp"

namespace weft {

struct Plan {
    std::shared_ptr<const Settings> settings;
    LidMap lids;
    std::shared_ptr<const routing::Tables> tables;
    Lid sm_lid = 0;
    /// Some link or switch of the model is not in the routed network.
    bool avoids_any = false;
    /// A reload has changed `max_op_vls`, so running links are to follow it.
    bool changes_vls = false;
    /// It differs from the plan on the wire in forwarding tables alone.
    bool moves_only_routes = false;
    std::shared_ptr<const KnownHosts> known_hosts;

    /// WEFT_NONE for a switch that is left out.
    std::uint32_t number_of(const Node& node) const { return switch_number(*tables->network, node.guid); }
};

}  // namespace weft
