// From a batch system's list of hosts to ports, rail by rail, on a fabric in which some of them are down.
#pragma once

#include "manager/status.hpp"
#include "model/hardware.hpp"
#include "policy/jobs.hpp"

namespace weft::control {

/// A host's port that Weft remembers, and that the subnet does not have now.
struct AbsentPort {
    Guid guid = 0;
    /// It points into the status.
    const SeenNode* adapter = nullptr;
    std::uint8_t number = 0;
    /// The node that it was cabled to.
    Guid leaf = 0;
};
std::vector<AbsentPort> absent_ports(const Status& status);

struct ListedHosts {
    /// One that is not known has no ports. A rail that a host lacks below its last is 0.
    std::vector<policy::JobHost> hosts;
    /// The items that name a port of an earlier one. Those ports are left out.
    std::vector<std::string> repeated;
};
/// A port that is down keeps its rail. Throws an Error if the list is malformed or empty.
ListedHosts find_job_hosts(const Status& status, std::string_view list);

/// Invalid unless the port is there with an Active link.
PortRef running_port(const Snapshot& snapshot, Guid guid);
/// By rail, the running ports of these hosts.
std::vector<std::vector<PortRef>> rails_of(const Snapshot& snapshot, const std::vector<policy::JobHost>& hosts);

enum class HostState : std::uint8_t { up, degraded, dead, unknown };
HostState host_state(const Snapshot& snapshot, const policy::JobHost& host);
const char* word_for(HostState state);

}  // namespace weft::control
