#include "model/virtual_ports.hpp"

#include "mad/virtualization.hpp"

namespace weft {

bool Virtualization::is_enabled() const { return virtualization_info::kEnable.read(info.bytes) != 0; }

std::vector<VirtualPort> Virtualization::all() const {
    std::vector<VirtualPort> merged;
    merged.reserve(ports.size() + waiting.size());
    std::ranges::merge(ports, waiting, std::back_inserter(merged), {}, &VirtualPort::index, &VirtualPort::index);
    return merged;
}

const VirtualPort* Virtualization::find(unsigned index) const {
    if (index == 0) return own ? &*own : nullptr;
    for (const std::vector<VirtualPort>* list : {&ports, &waiting}) {
        const auto found = std::ranges::lower_bound(*list, index, {}, &VirtualPort::index);
        if (found != list->end() && found->index == index) return &*found;
    }
    return nullptr;
}

bool offers_virtual_ports(const Fabric& fabric, PortRef port) {
    const Node& node = fabric[port.node];
    return node.type == NodeType::adapter && fabric[port].peer && fabric[port].state() == PortState::active &&
           fabric.can(port, capability::kMask2) &&
           (fabric[port].info[IB_PORT_CAPMASK2_F] & capability::kVirtualization) != 0 &&
           node.info[IB_NODE_VENDORID_F] == kMellanoxVendor;
}

std::vector<PortRef> carrier_ports(const Fabric& fabric) {
    std::vector<PortRef> ports = fabric.end_ports();
    std::erase_if(ports, [&](PortRef port) { return !offers_virtual_ports(fabric, port); });
    return ports;
}

}  // namespace weft
