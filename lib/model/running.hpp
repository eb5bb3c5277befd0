#pragma once

#include "model/fabric.hpp"

namespace weft {

/// Makes the links Active, as if a manager on `Fabric::local` had just left them with their preset LIDs and tables.
inline void make_running(Fabric& fabric) {
    for (Node& node : fabric.nodes) {
        for (Port& port : node.ports) {
            const Attribute& far = port.peer ? fabric[port.peer].info : port.info;
            if (port.state() == PortState::down) continue;
            if (!node.is_switch() || !port.peer) port.info.set(IB_PORT_SMLID_F, fabric[fabric.local].lid());
            port.info.set(IB_PORT_NEIGHBOR_MTU_F, std::min(port.info[IB_PORT_MTU_CAP_F], far[IB_PORT_MTU_CAP_F]));
            port.info.set(IB_PORT_OPER_VLS_F, std::min(port.info[IB_PORT_VL_CAP_F], far[IB_PORT_VL_CAP_F]));
            set_state(port.info, PortState::active);
        }
    }
}

}  // namespace weft
