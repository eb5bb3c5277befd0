// What the managers of one subnet have in common.
#pragma once

#include "events/problem.hpp"
#include "model/known_hosts.hpp"
#include "model/lids.hpp"
#include "state/key_memory.hpp"
#include "state/orders.hpp"
#include "state/registrations.hpp"
#include "state/routing_record.hpp"

namespace weft {

struct Hardware;

namespace policy {
struct Jobs;
}

/// Orders the states of all masters that a subnet has had.
struct StateVersion {
    /// A new master takes one above the highest that it knows.
    std::uint32_t term = 0;
    /// In that term.
    std::uint32_t changes = 0;

    std::string text() const { return fmt::format("{}.{}", term, changes); }
    /// Nothing if `latest` is of another term.
    std::optional<unsigned> changes_behind(StateVersion latest) const {
        if (term != latest.term) return std::nullopt;
        return latest.changes - std::min(changes, latest.changes);
    }
    auto operator<=>(const StateVersion&) const = default;
};

/// The LFT that was last programmed into each switch, by node GUID.
using SwitchLfts = std::map<Guid, std::shared_ptr<const Bytes>>;

/// The links that are routed around until they are quiet, each with the reason.
struct HeldLinks {
    std::map<Place, Problem> reasons;

    bool operator==(const HeldLinks&) const = default;
};

/// The managers that have shared the state, the latest last.
struct KnownManagers {
    /// Each one's port GUID and name.
    std::vector<std::pair<Guid, std::string>> ports;

    bool contains(Guid port) const { return std::ranges::count(ports, port, &std::pair<Guid, std::string>::first) > 0; }
};

/// Each part is immutable, and null if it is not known.
struct SharedState {
    StateVersion version;
    std::shared_ptr<const Orders> orders;
    /// In force, without the orders.
    std::shared_ptr<const policy::Partitions> partitions;
    std::shared_ptr<const KnownHosts> hosts;
    std::shared_ptr<const RoutingRecord> routing;
    std::shared_ptr<const SwitchLfts> lfts;
    std::shared_ptr<const StoredRegistrations> registrations;
    std::shared_ptr<const HeldLinks> held;
    /// Those of this run.
    std::shared_ptr<const LidMap> given_lids;
    /// Also those from `guid2lid`, which may be old ones of another subnet.
    std::shared_ptr<const LidMap> remembered_lids;
    std::shared_ptr<const KeyRecords> keys;
    std::shared_ptr<const KnownManagers> managers;
    std::shared_ptr<const Hardware> hardware;
    std::shared_ptr<const policy::Jobs> jobs;
    /// The masters that it has stood by for. Trust is not passed on, so these come only from our own folder.
    std::vector<Guid> former_masters;
};

/// What a manager on this port has stored. It blocks, and throws an Error if a file is damaged.
SharedState load_shared_state(const Files& files, Guid port);

}  // namespace weft
