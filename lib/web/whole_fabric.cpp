#include "web/whole_fabric.hpp"

namespace weft::web {
namespace {

void add_missing_node(Fabric& fabric, Guid guid, const SeenNode& seen, unsigned port_count) {
    Attribute info;
    info.set_wide(IB_NODE_GUID_F, guid);
    info.set(IB_NODE_TYPE_F, static_cast<unsigned>(seen.type));
    info.set(IB_NODE_NPORTS_F, port_count);
    Node& node = fabric[fabric.add(info)];
    node.description = seen.name;
    for (Port& port : node.ports) port.guid = guid;
}

}  // namespace

Fabric whole_fabric(const Fabric& present, const Hardware* hardware) {
    Fabric fabric = present;
    if (!hardware) return fabric;
    std::map<Guid, unsigned> last_ports;
    for (const auto& [near, cable] : hardware->cables)
        for (const auto& [guid, number] : {near, cable.far})
            if (present.find(guid) == kNoNode) last_ports[guid] = std::max<unsigned>(last_ports[guid], number);
    // The snapshot may be a moment ahead of the record, so it alone says what is there.
    for (const auto& [guid, seen] : hardware->nodes)
        if (present.find(guid) == kNoNode) add_missing_node(fabric, guid, seen, last_ports[guid]);
    for (const auto& [near, cable] : hardware->cables) {
        const PortRef a = fabric.port_at(near);
        const PortRef b = fabric.port_at(cable.far);
        if (a && b && !fabric[a].peer && !fabric[b].peer) fabric.link(a, b);
    }
    return fabric;
}

}  // namespace weft::web
