#pragma once

#include "election/peer.hpp"
#include "plan/snapshot.hpp"
#include "transport/smp_client.hpp"

namespace weft {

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
    /// Devices that are left out, and the like: one sentence each.
    std::vector<std::string> problems;
    /// Null before the first sweep has ended.
    std::shared_ptr<const Snapshot> snapshot;
    /// A sweep has ended and left nothing for another to do.
    bool settled = false;
};

}  // namespace weft
