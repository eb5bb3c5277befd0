// Addresses, link parameters, the default P_Key, and the way from Init to Active.
#pragma once

#include "base/task.hpp"
#include "plan/port_plan.hpp"
#include "sweep/scope.hpp"
#include "sweep/writer.hpp"

namespace weft {

class PortWriter {
public:
    /// Switches whose links change state are added to `look_again`.
    PortWriter(Writer& writer, Scope& look_again)
        : writer_(writer), fabric_(writer.fabric()), plan_(fabric_, writer.plan()), look_again_(look_again) {}

    Task configure();
    /// Links whose two ends are sound and not yet Active, and enhanced ports 0.
    std::vector<PortRef> ports_to_activate() const;
    Task activate();
    /// Some link has to come back to Init before it can be set up.
    bool restarts_links() const { return !restarting_.empty(); }

private:
    void configure(PortRef port);
    void write_default_pkey(PortRef port);
    void send(PortRef port, const Attribute& info, std::uint64_t fingerprint);
    void advance(PortState from, PortState to);

    Writer& writer_;
    Fabric& fabric_;
    PortPlan plan_;
    Scope& look_again_;
    /// Ports of links that were taken down to change their MTU or VLs.
    std::set<PortRef> restarting_;
};

}  // namespace weft
