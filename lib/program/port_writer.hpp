// Addresses, link parameters, enforcement, and the way from Init to Active.
#pragma once

#include "access/scope.hpp"
#include "base/task.hpp"
#include "plan/port_plan.hpp"
#include "program/writer.hpp"

namespace weft {

class PortWriter {
public:
    /// Switches whose links change state are added to `look_again`.
    PortWriter(Writer& writer, Scope& look_again)
        : writer_(writer), fabric_(writer.fabric()), plan_(fabric_, writer.plan()), look_again_(look_again) {}

    /// Unless `sets_m_keys`, each port keeps the M_Key that it has, with its level and lease.
    Task configure(bool sets_m_keys);
    /// Links whose two ends are sound and not yet Active, and enhanced ports 0.
    std::vector<PortRef> ports_to_activate() const;
    Task activate(std::vector<PortRef> ports);
    /// Some link has bounced under our hands.
    bool saw_bounce() const { return !bounced_.empty(); }

private:
    void configure(PortRef ref);
    bool lacks_m_key(PortRef port) const;
    void configure_fdr10(PortRef ref);
    bool may_have_clients(PortRef port) const;
    void send(PortRef ref, const Attribute& info, std::uint64_t fingerprint);
    bool is_ready(PortRef port) const;
    void advance(const std::vector<PortRef>& ports, PortState from, PortState to);

    Writer& writer_;
    const Fabric& fabric_;
    PortPlan plan_;
    Scope& look_again_;
    std::set<PortRef> bounced_;
    bool sets_m_keys_ = true;
};

}  // namespace weft
