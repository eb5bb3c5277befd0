// What a manager lends to its role, Master or Standby.
#pragma once

#include "manager/observer.hpp"
#include "manager/partition_watch.hpp"
#include "manager/publisher.hpp"
#include "manager/sharing.hpp"
#include "program/reregistration.hpp"
#include "transport/gmp_client.hpp"

namespace weft {

struct Services {
    SweepContext& context;
    SweepQueue& queue;
    Observer& observer;
    Election& election;
    State& state;
    LivePolicy& policy;
    PartitionWatch& partitions;
    Clients& clients;
    Publisher& publisher;
    Reregistration& reregistration;
    GmpClient& gmps;
    replication::Replication& replication;
    Sharing& sharing;
    /// All that the manager has to report.
    std::function<std::vector<Problem>()> problems;
    /// Tells whoever watches the manager that its Status has changed outside a sweep.
    Action changed;
};

/// What one sweep has found, for the role to act on.
struct Sweep {
    Time started;
    bool is_heavy = false;
    Delta delta;
    /// The Sets that have failed so far.
    std::vector<Failure> failures;
};

}  // namespace weft
