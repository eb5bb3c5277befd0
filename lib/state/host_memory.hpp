#pragma once

#include "events/event.hpp"
#include "model/known_hosts.hpp"
#include "policy/partitions.hpp"
#include "state/store.hpp"

namespace weft {

/// Which host each port belonged to and where it was cabled, so that a port that is down or silent can still be
/// taken out of a partition. One JSON file per local port; trouble with it is only a warning.
class HostMemory {
public:
    HostMemory(Store& store, EventSink& events, Guid local_port);

    static std::string file_name(Guid local_port) { return fmt::format("weft-hosts-{:016x}.json", local_port); }
    /// Never null.
    const std::shared_ptr<const KnownHosts>& hosts() const { return hosts_; }
    /// A port that no partition names is forgotten once another has its place.
    void remember(const KnownHosts& seen, const policy::Partitions& partitions);

private:
    Store& store_;
    EventSink& events_;
    std::string name_;
    std::shared_ptr<const KnownHosts> hosts_ = std::make_shared<const KnownHosts>();
};

}  // namespace weft
