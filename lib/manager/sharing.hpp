#pragma once

#include "election/election.hpp"
#include "manager/clients.hpp"
#include "manager/live_policy.hpp"
#include "manager/sweep_queue.hpp"

namespace weft {

/// The manager's side of the shared state: it puts what has been copied to use, and notes what a master's sweeps have
/// changed.
class Sharing {
public:
    Sharing(SweepContext& context, State& state, LivePolicy& policy, Election& election, Clients& clients,
            replication::Replication& replication, SweepQueue& queue)
        : context_(context),
          state_(state),
          policy_(policy),
          election_(election),
          clients_(clients),
          replication_(replication),
          queue_(queue) {}

    void take_decisions(Guid from, const SharedState& copy);
    void take_records(const SharedState& copy);
    void take_withdrawals(Guid from, const Orders& orders);
    void drop_foreign_state();
    /// The orders of `other`, and the rest if its version is newer. For a state that does not come from a partner.
    void take(const SharedState& other);
    /// The state is that of another subnet.
    void forget_subnet();
    /// For a new master, before its first Set.
    Task begin_term();
    /// After each sweep of a master.
    void note_sweep();

private:
    bool may_take_partitions(Guid from, const policy::Partitions& partitions) const;
    replication::Heritage heritage_from(Guid guid, const replication::Standing& standing) const;
    void pass_registrations_on(const SharedState& before);
    void follow_decisions(const SharedState& before);

    SweepContext& context_;
    State& state_;
    LivePolicy& policy_;
    Election& election_;
    Clients& clients_;
    replication::Replication& replication_;
    SweepQueue& queue_;
    /// The master whose partitions we last took, or 0.
    Guid policy_source_ = 0;
    bool has_copied_holds_ = false;
};

}  // namespace weft
