// Switch ports whose link is Active, although the model has nothing behind them: the device there was already silent
// when we first looked, or is too far away. Hosts may be running behind such a port.
#pragma once

#include "model/fabric.hpp"
#include "model/lids.hpp"

namespace weft {

std::vector<PortRef> blind_ports(const Fabric& fabric, const std::vector<NodeId>& among);
inline std::vector<PortRef> blind_ports(const Fabric& fabric) { return blind_ports(fabric, fabric.node_ids()); }

/// The LIDs that the switches send out of those ports, in order.
std::vector<Lid> lids_behind(const Fabric& fabric, const std::vector<PortRef>& ports);

/// The LIDs of the host behind a blind port, if the LFTs show that it is one host: a single port's range, which leaves
/// by no other blind port and is not among the `assigned`. Where hosts have virtual ports, further LIDs are taken for
/// theirs. The range may then be one of those, which does no harm, since the routes to the rest are kept.
std::optional<LidRange> host_behind(const Fabric& fabric, PortRef port, const LidMap& assigned);

/// For the endpoint that stands in for such a host. It has the group bit of an EUI-64, which no device has.
constexpr Guid stand_in_guid(Lid lid) { return 0xffULL << 56 | lid; }

}  // namespace weft
