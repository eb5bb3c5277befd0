#include "discover/cable_check.hpp"

#include "plan/network_changes.hpp"

namespace weft {

TaskFor<CableVerdict> check_cables(SweepContext context, Scope scope, std::shared_ptr<const routing::Network> network) {
    const Fabric& fabric = context.fabric;
    Batch batch(context.smps);
    CableVerdict verdict = CableVerdict::intact;
    const auto note_silence = [&] { verdict = std::max(verdict, CableVerdict::doubtful); };
    const auto read_trunks = [&](NodeId node) {
        for (const PortRef port : fabric.linked_ports(node)) {
            if (fabric[port].state() != PortState::active || !is_in(*network, fabric.place(port))) continue;
            batch.get(target_of(fabric, port), SmpAttribute::port_info, port.number, [&](const Reply& reply) {
                if (!reply.ok())
                    note_silence();
                else if (state_of(reply.data) != PortState::active)
                    verdict = CableVerdict::lost;
            });
        }
    };
    for (const weft_switch& entry : network->switches) {
        const NodeId node = fabric.find(entry.guid);
        const bool is_asked_for = scope.all || scope.nodes.contains(entry.guid);
        if (!is_asked_for || node == kNoNode || context.quarantine.is_frozen({entry.guid, 0})) continue;
        batch.get(target_of(fabric, {node, 0}), SmpAttribute::switch_info, 0, [&, node](const Reply& reply) {
            if (!reply.ok())
                note_silence();
            else if (reply.data[IB_SW_STATE_CHANGE_F])
                read_trunks(node);
        });
    }
    co_await batch.done();
    co_return verdict;
}

}  // namespace weft
