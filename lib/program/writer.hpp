#pragma once

#include "access/context.hpp"
#include "plan/plan.hpp"

namespace weft {

/// Sends the Sets of one pass over a plan, and keeps track of who does not take them.
class Writer {
public:
    using OnDone = std::function<void(const Attribute&)>;

    Writer(SweepContext context, const Plan& plan);

    /// `blamed` is port 0 if the whole switch is unusable without this Set. `on_done` gets the device's answer.
    /// A device that acknowledges the Set and keeps its old values has failed it.
    void set(PortRef blamed, SmpAttribute attribute, std::uint32_t modifier, const Attribute& data,
             OnDone on_done = {});
    /// The same for a Set that the subnet can do without. If the device refuses or forgets it, that is no failure.
    void try_set(PortRef blamed, SmpAttribute attribute, std::uint32_t modifier, const Attribute& data,
                 Action on_refusal, OnDone on_done = {});
    /// For a Set whose answer may be lost because it takes a link down. Only a refusal is a failure.
    void take_down(PortRef port, const Attribute& info, Action on_done);
    void get(PortRef blamed, SmpAttribute attribute, std::uint32_t modifier, OnDone on_done);
    /// Counts a Set that was sent some other way, and has failed. With a good `reply`, it was not kept.
    void fail(PortRef blamed, SmpAttribute attribute, const Reply& reply) {
        conclude({blamed, attribute, 0}, reply, reply.ok());
    }
    /// Awaits all that has been sent.
    Batch::Done done() const { return batch_.done(); }

    /// Whether the port is part of the plan, and it and its switch have taken every Set so far.
    bool is_writable(PortRef port) const;
    /// A node's sound ports that have a link, and port 0 if it has one.
    std::vector<PortRef> writable_ports(NodeId node) const;

    const SweepContext& context() const { return context_; }
    const Fabric& fabric() const { return context_.fabric; }
    Held held() const { return context_.held; }
    const Plan& plan() const { return plan_; }
    /// Those whose ports may need a Set.
    const std::vector<NodeId>& nodes() const { return nodes_; }
    /// A switch, or a link between two, has failed a Set: the routes cannot be relied on.
    bool switches_failed() const { return switches_failed_; }
    const std::vector<Failure>& failures() const { return failures_; }

private:
    struct Request {
        PortRef blamed;
        SmpAttribute attribute;
        std::uint32_t modifier;
        Attribute data;
        OnDone on_done;
        /// Empty if a refusal is a failure.
        Action on_refusal;
    };

    void send(Request request);
    void conclude(const Request& request, const Reply& reply, bool was_forgotten = false);
    /// Some firmware answers a Set with the old values and carries it out all the same, so a Get has the last word.
    void confirm(const Request& request, const Reply& to_set);
    bool is_shown(const Request& request, const Attribute& held) const;

    SweepContext context_;
    const Plan& plan_;
    Batch batch_;
    std::vector<NodeId> nodes_;
    std::vector<bool> unplanned_;
    std::set<PortRef> unwritable_;
    std::vector<Failure> failures_;
    bool switches_failed_ = false;
};

}  // namespace weft
