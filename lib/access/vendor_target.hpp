#pragma once

#include "access/directed_routes.hpp"
#include "config/settings.hpp"

namespace weft {

/// No other device gets NVIDIA's attributes.
inline bool is_nvidias(const Node& node) { return node.info[IB_NODE_VENDORID_F] == kMellanoxVendor; }

/// `fdr10 0` asks for no vendor SMPs.
inline bool may_ask_ar_info(const Node& node, const Settings& settings) {
    return is_nvidias(node) && (settings.fdr10 != 0 || settings.runs_adaptive_routing());
}

/// Some firmware ignores attributes that it does not know. In a window of their own, that fails no other request.
inline Target vendor_target_of(const Fabric& fabric, PortRef port) {
    Target target = target_of(fabric, port);
    target.device = ~target.device - 1;
    return target;
}

}  // namespace weft
