#pragma once

#include "plan/plan.hpp"
#include "sweep/context.hpp"

namespace weft {

/// Sends the Sets of one pass over a plan, and keeps track of who does not take them.
class Writer {
public:
    using OnDone = std::function<void(const Attribute&)>;

    Writer(SweepContext context, const Plan& plan);

    /// `blamed` is port 0 if the whole switch is unusable without this Set. `on_done` gets the device's answer.
    void set(PortRef blamed, SmpAttribute attribute, std::uint32_t modifier, const Attribute& data,
             OnDone on_done = {});
    /// A Set of PortInfo to Armed or Active. A port refuses that if it has left the state that we know, as it has when
    /// the Set is repeated after a lost reply. It is then read, and only one that has not moved has failed.
    void advance(PortRef port, const Attribute& info, OnDone on_done);
    void get(PortRef blamed, SmpAttribute attribute, std::uint32_t modifier, OnDone on_done);
    /// Awaits all that has been sent.
    Batch::Done done() const { return batch_.done(); }

    /// Whether the port is part of the plan, and it and its switch have taken every Set so far.
    bool is_sound(PortRef port) const;
    /// A node's sound ports that have a link, and port 0 if it has one.
    std::vector<PortRef> sound_ports(NodeId node) const;

    const SweepContext& context() const { return context_; }
    Fabric& fabric() const { return context_.fabric; }
    const Plan& plan() const { return plan_; }
    /// A switch, or a link between two, has failed a Set: the routes cannot be relied on.
    bool switches_failed() const { return switches_failed_; }
    const std::vector<Failure>& failures() const { return failures_; }

private:
    OnReply handler(PortRef blamed, SmpAttribute attribute, std::uint32_t modifier, OnDone on_done);

    SweepContext context_;
    const Plan& plan_;
    Batch batch_;
    std::vector<bool> unplanned_;
    std::set<PortRef> unsound_;
    std::vector<Failure> failures_;
    bool switches_failed_ = false;
};

}  // namespace weft
