#pragma once

#include "config/exposures.hpp"
#include "config/settings.hpp"
#include "election/peer.hpp"
#include "events/history.hpp"
#include "events/problem.hpp"
#include "model/known_hosts.hpp"
#include "model/snapshot.hpp"
#include "perf/readings.hpp"
#include "plan/network_builder.hpp"
#include "policy/steering.hpp"
#include "routing/host/router.hpp"
#include "sa/latencies.hpp"
#include "state/routing_record.hpp"
#include "transport/smp_client.hpp"

namespace weft {

struct Hardware;
struct JobRoutes;

namespace history {
class Reader;
}

namespace policy {
struct Jobs;
}

/// What a manager tells operators about itself. It holds no key.
struct Status {
    LocalPort port;
    SmState state = SmState::discovering;
    unsigned priority = 0;
    bool has_link = true;
    /// We are master, and the last sweep brought up all that it could reach.
    bool subnet_up = false;
    /// One line, such as "master, subnet up: 54 switches, 648 hosts, routed by ftree".
    std::string summary;
    std::uint64_t sweeps = 0;
    Duration last_sweep{};
    SmpCounters smps;
    std::uint64_t traps = 0;
    std::uint64_t sa_requests = 0;
    std::vector<PeerManager> peers;
    /// Why each engine before the one in effect was not used.
    std::vector<routing::PassedOver> passed_over;
    /// Devices that are left out, and the like.
    std::vector<Problem> problems;
    /// Null before the first sweep has ended.
    std::shared_ptr<const Snapshot> snapshot;
    /// A sweep has ended and left nothing for another to do.
    bool settled = false;
    /// Nor is a sweep running, or a multicast table being written.
    bool is_at_rest = false;
    /// Sweeps that followed a change of links, and how long the last and all of them took.
    std::uint64_t repairs = 0;
    Duration last_repair{};
    Duration repair_time{};
    sa::Latencies sa_latencies;
    /// In force, with every key set to 0.
    std::shared_ptr<const Settings> settings;
    std::shared_ptr<const policy::Steering> steering;
    /// Null while `perfmgr` is off, and until its first round has ended.
    std::shared_ptr<const perf::Readings> counters;
    /// A master's MCMemberRecords, up to 2 s old, or null.
    std::shared_ptr<const std::vector<Bytes>> members;
    /// See `HardwareWatch::lost_links`.
    std::map<Place, std::string> lost_links;
    /// Why the manager's link, which is up, is of no use. It is among the problems too.
    std::string obstacle;
    /// May be null.
    std::shared_ptr<const KnownHosts> known_hosts;
    /// What is routed around for its faults.
    Avoided held;
    /// What a restart would recall of the routing. May be null.
    std::shared_ptr<const RoutingRecord> routing;
    bool is_storing = false;
    /// Why some state is not on disk, or empty.
    std::string unstored;
    /// Filled in by whoever keeps the history.
    std::shared_ptr<const EventHistory> events;
    std::uint64_t log_lines_dropped = 0;
    /// Of our state, and as in PeerManager.
    std::string version;
    std::optional<unsigned> changes_behind;
    /// What a hostile host could do under the settings in force.
    std::vector<Exposure> exposures;
    /// The moment that all this is of.
    WallTime time;
    /// It has been read from the history.
    bool is_past = false;
    /// When the last sweep ended, and so when the snapshot was last known to be true.
    std::optional<WallTime> swept;
    /// Each of these may be null.
    std::shared_ptr<const Hardware> hardware;
    std::shared_ptr<const policy::Jobs> jobs;
    /// What the last plan has made of the jobs that ask for routes.
    std::shared_ptr<const JobRoutes> job_routes;
    /// Filled in by whoever keeps the history.
    std::shared_ptr<const history::Reader> history;

    /// Whether the link at a port of the snapshot is drained, by either end or with a whole switch.
    bool is_drained(PortRef near) const {
        const Fabric& fabric = snapshot->fabric();
        return steering && std::ranges::any_of(std::array{near, fabric[near].peer}, [&](PortRef end) {
                   return end && (steering->drained.contains(fabric.place(end)) ||
                                  steering->drained.contains(fabric.place({end.node, 0})));
               });
    }
};

}  // namespace weft
