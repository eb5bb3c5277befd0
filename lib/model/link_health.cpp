#include "model/link_health.hpp"

#include <bit>

#include "mad/xdr.hpp"

namespace weft {
namespace {

bool supports_xdr(const Fabric& fabric, PortRef port) {
    return (speed2::kSupported.read(fabric[port].info.bytes) & speed2::kXdr) != 0 &&
           speed2::is_valid(fabric[fabric.end_port_of(port)].info);
}

}  // namespace

LinkRate best_rate(const Fabric& fabric, PortRef port) {
    const PortRef peer = fabric[port].peer;
    const auto common = [&](MAD_FIELDS field) { return fabric[port].info[field] & fabric[peer].info[field]; };
    Attribute best;
    best.set(IB_PORT_LINK_WIDTH_ACTIVE_F, widest_width(common(IB_PORT_LINK_WIDTH_SUPPORTED_F)));
    best.set(IB_PORT_LINK_SPEED_ACTIVE_F, std::bit_floor(common(IB_PORT_LINK_SPEED_SUPPORTED_F)));
    best.set(IB_PORT_LINK_SPEED_EXT_ACTIVE_F, std::bit_floor(common(IB_PORT_LINK_SPEED_EXT_SUPPORTED_F)));
    if (supports_xdr(fabric, port) && supports_xdr(fabric, peer)) speed2::kActive.write(best.bytes, speed2::kXdr);
    const bool has_extended =
        fabric.can(port, capability::kExtendedSpeeds) && fabric.can(peer, capability::kExtendedSpeeds);
    return LinkRate::of(best, has_extended, fabric[port].fdr10);
}

bool is_throttled(const Fabric& fabric, PortRef port) {
    const unsigned mbps = fabric.rate(port).mbps();
    if (mbps >= best_rate(fabric, port).mbps()) return false;
    for (const NodeId end : {port.node, fabric[port].peer.node})
        for (const PortRef other : fabric.linked_ports(end))
            if (fabric.rate(other).mbps() > mbps) return true;
    return false;
}

}  // namespace weft
