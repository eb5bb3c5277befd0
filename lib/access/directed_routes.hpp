// How SMPs reach each device.
#pragma once

#include "access/quarantine.hpp"
#include "model/fabric.hpp"
#include "transport/smp_client.hpp"

namespace weft {

/// Gives every switch its cheapest directed route, and returns which nodes SMPs can reach.
std::vector<bool> update_routes(Fabric& fabric, const PathCosts& costs = {});

/// For a port that SMPs can reach. An adapter's port is always reached over its own link.
Target target_of(const Fabric& fabric, PortRef port);

/// Whatever is at the far end of this port's cable. Nothing if that is beyond the longest directed route.
std::optional<Target> target_behind(const Fabric& fabric, PortRef port, std::uint64_t m_key);

/// The ports by which an SMP to this switch leaves each node on its way.
std::vector<PortRef> ports_towards(const Fabric& fabric, NodeId node);

/// Whether SMPs to some switch cross the cable at this port, either way.
bool carries_directed_route(const Fabric& fabric, PortRef port);

}  // namespace weft
