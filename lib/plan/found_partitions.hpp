// A partition policy made from what the ports of a running fabric hold.
//
// A host can write its own P_Key table. So where the switch port before it enforces partitions, a key counts only if
// that port has it too.
#pragma once

#include "model/fabric.hpp"
#include "policy/steering.hpp"

namespace weft {

/// Whether these end ports, whose tables have been read, show partitions that `orders` do not explain. It takes two
/// machines, since one may hold leftovers.
bool shows_partitions(const Fabric& fabric, const std::vector<PortRef>& ports, const policy::Steering& orders);

/// The same for hosts whose links are not Active, as after their switches have rebooted. No manager has looked at
/// their tables since, so it takes more: two machines share a partition, or all but one are restricted.
bool still_show_partitions(const Fabric& fabric, const std::vector<PortRef>& hosts, const policy::Steering& orders);

/// Whether the port holds a partition that `orders` do not explain, or is a limited member of the default one.
bool is_restricted(const Fabric& fabric, PortRef end_port, const policy::Steering& orders);

/// `found` without the rights that `ceiling` does not give the same ports.
policy::Partitions limited_to(policy::Partitions found, const policy::Partitions& ceiling);

/// The adopted policy `earlier`, which may be null, with the keys that `running` hold. Each of `running` and `idle` is
/// listed in the default partition, the latter as limited members. A new partition gets the broadcast group that
/// `groups` has for it, or else one with the default values. One that `orders` create is left to them. The virtual
/// ports that run on `carriers` are adopted too.
policy::Partitions adopt_partitions(const policy::Partitions* earlier, const Fabric& fabric,
                                    const std::vector<PortRef>& running, const std::vector<PortRef>& idle,
                                    const std::vector<policy::Group>& groups, const policy::Steering& orders,
                                    const std::vector<PortRef>& carriers = {});

/// Whether the table of this end port, or that of the switch port before it, has been read.
bool has_evidence(const Fabric& fabric, PortRef end_port);

/// The switch ports before these end ports, as far as they enforce partitions.
std::vector<PortRef> enforcing_ports(const Fabric& fabric, const std::vector<PortRef>& end_ports);

}  // namespace weft
