#pragma once

#include "plan/plan.hpp"

namespace weft {

/// The PortInfo that each port should hold.
class PortPlan {
public:
    PortPlan(const Fabric& fabric, const Plan& plan);

    /// The port's present PortInfo with our values in place, and its state as it is.
    Attribute wanted(PortRef port) const;
    /// Changes whenever `wanted` would for the same link, and is much cheaper. Never 0.
    std::uint64_t fingerprint(PortRef port) const;

private:
    void set_address(PortRef port, Attribute& info) const;
    void set_link(PortRef port, Attribute& info) const;
    unsigned sl_to_manager(PortRef port) const;

    const Fabric& fabric_;
    const Plan& plan_;
    const Settings& settings_;
    std::uint64_t settings_fingerprint_;
};

bool takes_reregister(const Fabric& fabric, PortRef port);
/// Whether programs may be running behind this port, and it takes ClientReregister.
bool can_reregister(const Fabric& fabric, PortRef port);

/// PortInfo made fit for a Set: fields whose echo would be a command say "no change".
Attribute port_info_for_set(Attribute info, PortState new_state);
/// Makes that copy ask for the widths and speeds that are to change. They apply when the link next trains.
void ask_for_enabled_rates(Attribute& for_set, const Attribute& held, const Attribute& wanted);

}  // namespace weft
