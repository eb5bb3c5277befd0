#include "discover/adaptive_probe.hpp"

#include "access/vendor_target.hpp"
#include "mad/adaptive.hpp"
#include "plan/adaptive_plan.hpp"

namespace weft {
namespace {

/// A switch that no manager has given a table cannot be on adaptive routing.
std::vector<NodeId> unprobed_switches(const SweepContext& context) {
    std::vector<NodeId> switches;
    for (NodeId id = 0; id < context.fabric.nodes.size(); ++id) {
        const Node& node = context.fabric[id];
        if (!node.is_switch() || node.ar_info || context.quarantine.is_frozen({node.guid, 0})) continue;
        const bool has_unread_table = !node.lft && node.switch_info[IB_SW_LINEAR_FDB_TOP_F] != 0;
        if (context.settings->runs_adaptive_routing() || has_unread_table) switches.push_back(id);
    }
    return switches;
}

/// Hosts matter while a switch is on adaptive routing, is about to be, or shows by its GroupTop that it has been.
std::vector<PortRef> unprobed_hosts(const SweepContext& context) {
    const Fabric& fabric = context.fabric;
    const auto matters = [&](const Node& node) {
        if (!node.ar_info) return false;
        const bool has_groups = ar_info::kGroupCapacity.read(node.ar_info->bytes) != 0;
        const bool has_been_on = ar_info::kGroupTop.read(node.ar_info->bytes) != 0;
        return has_been_on || ar_info::is_on(*node.ar_info) ||
               (has_groups && context.settings->runs_adaptive_routing());
    };
    if (std::ranges::none_of(fabric.nodes, matters)) return {};
    std::vector<PortRef> hosts = fabric.end_ports();
    std::erase_if(hosts, [&](PortRef port) {
        return port.number == 0 || fabric[port].written.reordering_known || !is_nvidias(fabric[port.node]) ||
               context.quarantine.is_frozen(fabric.place(port));
    });
    return hosts;
}

/// Silence means "not supported" only from a device that answers something else.
void if_within_reach(Batch& batch, const Target& target, const Reply& refusal, const std::function<void(bool)>& then) {
    if (refusal.answered) return then(true);
    batch.get(target, SmpAttribute::node_info, 0, [then](const Reply& reply) { then(reply.answered); });
}

void ask_host(const SweepContext& context, Batch& batch, PortRef port) {
    HeldPort& held = context.held[port];
    const Target target = vendor_target_of(context.fabric, port);
    const PortRef facing = context.fabric[port].peer;
    const bool has_lost_link_before = facing && context.fabric[facing].refuses_reordered_sls;
    const auto conclude = [=, &held, &batch](const Reply& last, bool takes_reordered) {
        if_within_reach(batch, target, last, [=, &held](bool is_within_reach) {
            held.written.reordering_known = is_within_reach;
            held.takes_reordered = takes_reordered;
            held.refuses_reordered_sls = has_lost_link_before;
            held.reordered_sls = takes_reordered ? kReorderedSls.read(last.data.bytes) : 0;
        });
    };
    batch.get(target, SmpAttribute::general_info, kVendorCapabilitiesModifier, [=, &batch](const Reply& general) {
        if (!general.ok() || vendor_capability::kReordering.read(general.data.bytes) == 0)
            return conclude(general, false);
        batch.get(target, SmpAttribute::mellanox_port_info, port.number,
                  [=](const Reply& reply) { conclude(reply, reply.ok()); });
    });
}

/// The capacity depends on the number of sub-groups, so a switch that has more than one is asked what one would give.
void ask_capacity(Batch& batch, const Target& target, const Attribute& held, std::function<void(unsigned)> then) {
    const auto has = [&](BitField field) { return field.read(held.bytes) != 0; };
    if (!has(ar_info::kSubGroups) || !has(ar_info::kHasDynamicCapacities))
        return then(ar_info::kGroupCapacity.read(held.bytes));
    Attribute proposal = without_adaptive_routing(held);
    ar_info::kEnable.write(proposal.bytes, 1);
    ar_info::kSubGroups.write(proposal.bytes, 0);
    const auto note = [held, then = std::move(then)](const Reply& reply) {
        then(ar_info::kGroupCapacity.read((reply.ok() ? reply.data : held).bytes));
    };
    batch.get(target, SmpAttribute::ar_info, ar_info::kProposal, note, proposal);
}

void forget_refusals(const SweepContext& context) {
    for (NodeId id = 0; id < context.fabric.nodes.size(); ++id) {
        const Node& node = context.fabric[id];
        // One that cannot be taken off would be tried in every sweep.
        if (node.adaptive_refusal && node.ar_info && !ar_info::is_on(*node.ar_info))
            context.held[id].adaptive_refusal = nullptr;
        if (std::ranges::none_of(node.ports, &Port::refuses_reordered_sls)) continue;
        // Nor is a host tried again that could not be told that the reordering has ended.
        for (HeldPort* port : context.held.ports_of(id)) port->refuses_reordered_sls &= port->reordered_sls != 0;
    }
}

}  // namespace

void ask_ar_info(const SweepContext& context, Batch& batch, NodeId node, std::function<void(bool)> then) {
    static const auto none = std::make_shared<const Attribute>();
    HeldSwitch& held = context.held[node];
    if (!may_ask_ar_info(context.fabric[node], *context.settings)) {
        if (!is_nvidias(context.fabric[node])) held.ar_info = none;
        return then(true);
    }
    const Target target = vendor_target_of(context.fabric, {node, 0});
    batch.get(target, SmpAttribute::ar_info, 0, [&batch, &held, target, then = std::move(then)](const Reply& reply) {
        if (!reply.ok())
            return if_within_reach(batch, target, reply, [=, &held](bool is_within_reach) {
                if (is_within_reach) held.ar_info = none;
                then(reply.answered && (reply.status & status::kBusy) == 0);
            });
        ask_capacity(batch, target, reply.data, [&held, then, info = reply.data](unsigned capacity) mutable {
            ar_info::kGroupCapacity.write(info.bytes, capacity);
            held.ar_info = std::make_shared<const Attribute>(info);
            then(true);
        });
    });
}

Task probe_adaptive_routing(SweepContext context, std::vector<Failure>& failures) {
    const auto has_been_asked = [](const Node& node) { return node.ar_info && *node.ar_info != Attribute{}; };
    if (!context.settings->runs_adaptive_routing() && std::ranges::any_of(context.fabric.nodes, has_been_asked))
        forget_refusals(context);
    Batch batch(context.smps);
    const std::vector<NodeId> switches = unprobed_switches(context);
    for (const NodeId node : switches) ask_ar_info(context, batch, node, [](bool) {});
    co_await batch.done();
    for (const NodeId node : switches)
        if (!context.fabric[node].ar_info && may_ask_ar_info(context.fabric[node], *context.settings))
            failures.push_back({context.place({node, 0}), SmpAttribute::switch_info, 0, "no answer", false});
    for (const PortRef port : unprobed_hosts(context)) ask_host(context, batch, port);
    co_await batch.done();
}

}  // namespace weft
