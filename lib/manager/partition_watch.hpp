#pragma once

#include "election/election.hpp"
#include "manager/clients.hpp"
#include "manager/live_policy.hpp"
#include "model/delta.hpp"

namespace weft {

/// What a manager learns about partitions from the fabric. It outlasts the roles, since a master needs what it saw
/// as a standby.
class PartitionWatch {
public:
    PartitionWatch(SweepContext& context, State& state, LivePolicy& policy, Election& election, const Clients& clients)
        : context_(context), state_(state), policy_(policy), election_(election), clients_(clients) {}

    /// We are about to write again. Returns whether a second master has had our port since we last did in this term.
    bool note_second_master();
    /// A master without a policy takes the one that it finds. Ports that cannot be read are added to `unread`.
    /// `news` has all that has changed since the last call.
    Task adopt(const Delta& news, std::vector<Failure>& unread);
    /// The whole plan is on the wire.
    void note_programmed() { was_overwritten_ = false; }
    /// For a standby: how the P_Keys on the fabric differ from its own, or empty. `master` is invalid if not trusted.
    TaskFor<std::string> compare(PortRef master);
    /// A standby has this master's partitions.
    void note_copied_from(Guid master) { followed_master_ = master; }
    void remember_hosts(const Delta& news);

private:
    Task follow(PortRef master);

    SweepContext& context_;
    State& state_;
    LivePolicy& policy_;
    Election& election_;
    const Clients& clients_;
    /// The election's term in which we last looked for partitions to adopt.
    std::uint64_t examined_term_ = 0;
    /// The master whose partitions we have kept while standing by, or 0.
    Guid followed_master_ = 0;
    /// A second master has come and gone in this term. What it has left is mended, and not adopted.
    bool was_overwritten_ = false;
};

}  // namespace weft
