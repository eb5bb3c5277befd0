// Looking at the simulated devices, and changing them as another manager would.
#pragma once

#include "plan/pkey_plan.hpp"
#include "tests/lab/inspection.hpp"
#include "tests/lab/lab.hpp"

namespace weft {

inline std::vector<unsigned> all_entries(const Lab& lab) {
    std::vector<unsigned> ports;
    for (NodeId node = 0; node < lab.fabric().nodes.size(); ++node)
        for (Lid lid = 1; lid < 100 && lab.fabric()[node].is_switch(); ++lid)
            ports.push_back(lab.network.forward(node, lid));
    return ports;
}

inline bool delivers(const Lab& lab, std::string_view from, std::string_view to) {
    const Fabric& fabric = lab.fabric();
    PortRef at = fabric[lab.end_port(from)].peer;
    for (std::size_t hops = 0; at && fabric[at.node].is_switch() && hops < fabric.nodes.size(); ++hops) {
        const PortRef out{at.node, lab.network.forward(at.node, lab.lid(to))};
        if (out.number > fabric[at.node].port_count() || fabric[out].state() != PortState::active) return false;
        at = fabric[out].peer;
    }
    return at == lab.end_port(to);
}

inline std::string loops_in(const Lab& lab) {
    const ManagerHost& sm = *std::ranges::find_if(lab.managers, &ManagerHost::is_master);
    const Inspection inspection(lab.network, sm.port);
    return inspection.forwarding_loop() + inspection.credit_loop(sls_of(lab.network, sm->status().snapshot->tables()));
}

inline std::string problems_of(const ManagerHost& sm) { return join(sm->status().problems, "\n"); }

/// Every manager but Weft puts LinearFDBTop at the highest LID.
inline void leave_foreign_tops(Lab& lab) {
    Fabric& fabric = lab.network.mutable_fabric();
    Lid highest = 0;
    for (const PortRef port : fabric.end_ports()) highest = std::max(highest, fabric[port].lid());
    for (Node& node : fabric.nodes)
        if (node.is_switch()) node.switch_info.set(IB_SW_LINEAR_FDB_TOP_F, highest);
}

/// What a manager without a policy leaves after one sweep from this host.
inline void open_fabric_from(Lab& lab, std::string_view host) {
    leave_foreign_tops(lab);
    Fabric& fabric = lab.network.mutable_fabric();
    for (const PortRef port : fabric.end_ports()) {
        fabric[port].info.set(IB_PORT_SMLID_F, lab.lid(host));
        lab.network.set_pkeys(port, {kDefaultPKey});
        if (port.number != 0) lab.network.set_pkeys(fabric[port].peer, {kDefaultPKey});
    }
}

/// From now on the manager on this port passes for one that is not Weft.
inline void disguise(Lab& lab, PortRef manager) {
    lab.network.filter([manager](PortRef from, PortRef, Mad& mad) {
        if (from == manager && mad.is_smp() && mad.smp_attribute() == SmpAttribute::sm_info)
            std::fill_n(mad.bytes.begin() + 96, 4, 0);
        return true;
    });
}

/// Of all end ports and the switch ports before them, without the zeros at the end.
inline std::map<PortRef, std::vector<std::uint16_t>> all_pkeys(const Lab& lab) {
    std::map<PortRef, std::vector<std::uint16_t>> tables;
    for (const PortRef end : lab.as_built.end_ports())
        for (const PortRef port : {end, end.number == 0 ? end : lab.as_built[end].peer}) {
            tables[port] = lab.network.pkeys(port);
            trim_pkeys(tables[port]);
        }
    return tables;
}

}  // namespace weft
