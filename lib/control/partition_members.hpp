// The ports that an order about a partition names.
#pragma once

#include "policy/steering.hpp"
#include "reports/request.hpp"

namespace weft::control {

/// The ports of the request's "members". A GUID need not be in the subnet yet, and a name also stands for those of
/// its host's adapters that are down and are members of `partition`, which may be null.
std::vector<Guid> ports_to_add(const Request& request, const policy::Partition* partition);
/// The same, but a name stands for every adapter that was last seen under it.
std::vector<Guid> ports_to_remove(const Request& request);

std::set<Guid> listed_ports(const policy::Partition& partition);
/// Whether a word such as ALL covers the port. One that is absent counts as an adapter, and also as a virtual one
/// unless it has been seen as a host.
bool word_covers(const policy::Member& member, const Request& request, Guid guid);

/// Each one's name and GUID.
Json port_list(const Request& request, const std::vector<Guid>& guids);
/// The absent members that `edit` leaves, of whose hosts nothing is known.
Json members_of_unknown_hosts(const policy::Partition& partition, const Request& request,
                              const policy::PartitionEdit& edit);

}  // namespace weft::control
