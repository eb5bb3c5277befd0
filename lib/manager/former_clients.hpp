#pragma once

#include "access/context.hpp"
#include "model/snapshot.hpp"
#include "sa/server.hpp"

namespace weft {

/// Hosts ask their old master until the new one has told them of itself. This keeps the SA answering them until then.
class FormerClients {
public:
    FormerClients(SweepContext& context, sa::Server& server, Action on_gone)
        : context_(context), server_(server), on_gone_(std::move(on_gone)), poll_(context.scheduler) {}

    /// We have handed over. `last` is what the SA has been answering from.
    void start(const Snapshot& last);
    /// We are master again.
    void stop();
    bool are_asking() const { return poll_.running(); }

private:
    void poll();

    SweepContext& context_;
    sa::Server& server_;
    Action on_gone_;
    Target own_port_;
    Lid own_lid_ = 0;
    Time started_{};
    /// When a host last asked, or our own port last named us.
    Time last_needed_{};
    std::uint64_t requests_ = 0;
    Timer poll_;
    std::optional<Batch> batch_;
};

}  // namespace weft
