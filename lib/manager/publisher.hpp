#pragma once

#include "election/election.hpp"
#include "manager/clients.hpp"

namespace weft {

/// Holds the latest snapshot, and has the SA answer from it for as long as we are master.
class Publisher {
public:
    Publisher(const LocalPort& local_port, const SweepContext& context, const Election& election, Clients& clients)
        : local_port_(local_port), context_(context), election_(election), clients_(clients) {}

    /// A master without `tables` goes on with the last ones, which are still in force.
    void publish(std::shared_ptr<const routing::Tables> tables, PortState least_state = PortState::active);
    /// For the SA alone, until the first sweep of a new master publishes what the devices hold.
    void publish_copy(std::shared_ptr<const Snapshot> snapshot);
    /// Only the list of managers may have changed.
    void update_managers() { clients_.update(known_managers()); }
    void withdraw();
    /// Null until the first sweep has published one.
    const std::shared_ptr<const Snapshot>& snapshot() const { return snapshot_; }
    /// It must never change, as it shares with the latest snapshot.
    Fabric copy_model() const;

private:
    std::vector<sa::KnownManager> known_managers() const;

    const LocalPort& local_port_;
    const SweepContext& context_;
    const Election& election_;
    Clients& clients_;
    std::shared_ptr<const Snapshot> snapshot_;
};

}  // namespace weft
