#include "discover/audit.hpp"

#include "access/forwarding_blocks.hpp"
#include "access/set_check.hpp"
#include "access/table_blocks.hpp"
#include "access/vendor_target.hpp"
#include "mad/adaptive.hpp"
#include "plan/pkey_plan.hpp"
#include "plan/qos_plan.hpp"

namespace weft {

std::vector<PortRef> Audit::readable_ports(NodeId id) const {
    if (context_.quarantine.is_frozen({fabric_[id].guid, 0})) return {};
    std::vector<PortRef> ports = fabric_.linked_ports(id);
    if (fabric_[id].is_switch()) ports.push_back({id, 0});
    std::erase_if(ports, [&](PortRef port) { return context_.quarantine.is_frozen(context_.place(port)); });
    return ports;
}

void Audit::ask(PortRef port, SmpAttribute attribute, std::uint32_t modifier,
                std::function<void(const Attribute&)> on_answer) {
    ++awaited_[fabric_[port.node].guid];
    batch_.get(target_of(fabric_, port), attribute, modifier,
               [=, this, on_answer = std::move(on_answer)](const Reply& reply) {
                   --awaited_[fabric_[port.node].guid];
                   if (!reply.answered) findings_.unread.insert(fabric_[port.node].guid);
                   if (reply.ok()) on_answer(reply.data);
               });
}

void Audit::compare(PortRef port, SmpAttribute attribute, std::uint32_t modifier, const Attribute& believed,
                    std::function<void(const Attribute&)> on_drift) {
    ask(port, attribute, modifier, [=, this, on_drift = std::move(on_drift)](const Attribute& held) {
        if (!shows_values(fabric_, port, attribute, modifier, believed, held)) on_drift(held);
    });
}

void Audit::ask_lft(NodeId id, unsigned first_block, unsigned count) {
    const Node& node = fabric_[id];
    if (!node.lft || context_.quarantine.is_frozen({node.guid, 0})) return;
    const bool has_modes = node.ar_info && *node.ar_info != Attribute{};
    if (has_modes && (node.groups || first_block == 0))
        compare({id, 0}, SmpAttribute::ar_info, 0, *node.ar_info, [=, this](const Attribute&) { doubt_routes(id); });
    const LaidOutLft believed{node.lft, node.groups};
    const unsigned blocks = believed.blocks_up_to(node.switch_info[IB_SW_LINEAR_FDB_TOP_F]);
    const unsigned scale = kLidsPerBlock / believed.lids_per_block();
    for (unsigned block = first_block * scale; block < std::min((first_block + count) * scale, blocks); ++block)
        compare({id, 0}, believed.attribute(), block, believed.block(block), [=, this](const Attribute& held) {
            // What seems to be in the standard LFT may only show that adaptive routing has been switched on.
            if (has_modes) return doubt_routes(id);
            LftAssembly found({fabric_[id].lft}, blocks);
            found.put(block, held);
            context_.held[id].lft = found.take().row;
            note({id, 0}, "the table of switch " + fabric_[id].name());
        });
    if (node.groups && has_modes) ask_groups(id, first_block, count);
}

/// The groups are shared out among the blocks of the standard LFT.
void Audit::ask_groups(NodeId id, unsigned first_block, unsigned count) {
    const Node& node = fabric_[id];
    const std::vector<routing::PortSet>& groups = node.groups->ports;
    const unsigned shares = node.switch_info[IB_SW_LINEAR_FDB_TOP_F] / kLidsPerBlock + 1;
    for (unsigned block = 0; std::size_t{block} * kMasksPerGroupBlock < groups.size(); ++block) {
        if (block % shares < first_block || block % shares >= first_block + count) continue;
        const Attribute believed = group_block(groups, block);
        // Groups that were never used have never been written.
        if (believed != Attribute{})
            compare({id, 0}, SmpAttribute::ar_groups, group_modifier(*node.ar_info, block), believed,
                    [=, this](const Attribute&) { doubt_routes(id); });
    }
}

void Audit::doubt_routes(NodeId id) {
    HeldSwitch& node = context_.held[id];
    if (node.lft) node.presumed_lft = std::exchange(node.lft, nullptr);
    note({id, 0}, "the table of switch " + fabric_[id].name());
}

void Audit::ask_pkeys(NodeId id) {
    for (const PortRef port : readable_ports(id)) {
        if (!fabric_[port].written.pkeys_known || !fabric_[port].pkeys) continue;
        for (unsigned block = 0; block < pkey_blocks(fabric_, port); ++block)
            compare(port, SmpAttribute::pkey_table, pkey_modifier(fabric_, port, block),
                    pkey_block(*fabric_[port].pkeys, block), [=, this](const Attribute&) {
                        context_.held[port].written.pkeys_known = false;
                        context_.held[port].written.pkeys = 0;
                        note(port, "the P_Key table of " + fabric_.name(port));
                    });
    }
}

/// A second master may set or clear a host's mask, and change nothing else on that host.
void Audit::ask_reordered_sls(NodeId id) {
    if (!may_ask_ar_info(fabric_[id], *context_.settings)) return;
    for (const PortRef port : readable_ports(id)) {
        const Port& host = fabric_[port];
        if (!host.written.reordering_known || !host.takes_reordered || host.refuses_reordered_sls) continue;
        ask(port, SmpAttribute::mellanox_port_info, port.number, [=, this](const Attribute& info) {
            const std::uint16_t sls = kReorderedSls.read(info.bytes);
            if (sls == fabric_[port].reordered_sls) return;
            context_.held[port].reordered_sls = sls;
            note(port, "the OOOSLMask of " + fabric_.name(port));
        });
    }
}

void Audit::ask_vl_maps(const Plan& plan, NodeId id, std::size_t lap) {
    const NodeVlMaps maps(fabric_, plan, id);
    std::vector<PortRef> ports = readable_ports(id);
    std::erase_if(ports, [&](PortRef port) { return fabric_[port].written.sl2vl != maps.fingerprint(port.number); });
    for (std::size_t i = 0; i < ports.size(); ++i) {
        const PortRef out = ports[i];
        if (!has_vl_maps(fabric_, plan, out) || fabric_[out].refuses_sl2vl) continue;
        const std::uint8_t in = ports[(lap + i) % ports.size()].number;
        Attribute believed;
        kVlMap.write(believed.bytes, maps.map(in, out.number));
        compare(out, SmpAttribute::sl2vl, fabric_[id].is_switch() ? in << 8 | out.number : 0, believed,
                [=, this](const Attribute&) {
                    for (HeldPort* port : context_.held.ports_of(id)) port->written.sl2vl = 0;
                    note(out, "the SL2VL table of " + fabric_[id].name());
                });
    }
}

void Audit::ask_arbitration(const Plan& plan, NodeId id) {
    for (const PortRef port : readable_ports(id)) {
        if (fabric_[port].written.vl_arbitration == 0 || fabric_[port].refuses_vl_arbitration) continue;
        for (const ArbitrationBlock& block : arbitration_blocks(fabric_, plan, port))
            compare(port, SmpAttribute::vl_arbitration, block.modifier, block.data, [=, this](const Attribute&) {
                context_.held[port].written.vl_arbitration = 0;
                note(port, "the VL arbitration of " + fabric_[id].name());
            });
    }
}

}  // namespace weft
