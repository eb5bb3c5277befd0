#include "sim/power.hpp"

#include "mad/gid.hpp"
#include "sim/adapter.hpp"
#include "sim/adaptive.hpp"
#include "sim/links.hpp"
#include "sim/traps.hpp"
#include "sim/virtual_ports.hpp"

namespace weft::sim {
namespace {

/// Everything but the LIDs, which a topology may preset.
void reset_port(World& world, PortRef port) {
    Attribute& info = world.fabric[port].info;
    for (const auto field : {IB_PORT_MKEY_LEASE_F, IB_PORT_MKEY_PROT_BITS_F, IB_PORT_SMSL_F, IB_PORT_VL_HIGH_LIMIT_F,
                             IB_PORT_VL_STALL_COUNT_F, IB_PORT_HOQ_LIFE_F, IB_PORT_PART_EN_INB_F,
                             IB_PORT_PART_EN_OUTB_F, IB_PORT_MKEY_VIOL_F, IB_PORT_PKEY_VIOL_F, IB_PORT_QKEY_VIOL_F,
                             IB_PORT_SUBN_TIMEOUT_F, IB_PORT_LOCAL_PHYS_ERR_F, IB_PORT_OVERRUN_ERR_F})
        info.set(field, 0);
    info.set_wide(IB_PORT_MKEY_F, 0);
    info.set_wide(IB_PORT_GID_PREFIX_F, world.holds_lid(port) ? kLinkLocalPrefix : 0);
    info.set(IB_PORT_NEIGHBOR_MTU_F, 1);
    info.set(IB_PORT_OPER_VLS_F, 1);
    info.set(IB_PORT_LINK_DOWN_DEF_F, physical::kPolling);
    info.set(IB_PORT_PHYS_STATE_F, physical::kPolling);
    set_state(info, PortState::down);
}

void forget_addresses_and_rates(Attribute& info) {
    for (const auto field : {IB_PORT_LID_F, IB_PORT_LMC_F, IB_PORT_SMLID_F}) info.set(field, 0);
    info.set(IB_PORT_LINK_WIDTH_ENABLED_F, info[IB_PORT_LINK_WIDTH_SUPPORTED_F]);
    info.set(IB_PORT_LINK_SPEED_ENABLED_F, info[IB_PORT_LINK_SPEED_SUPPORTED_F]);
    info.set(IB_PORT_LINK_SPEED_EXT_ENABLED_F, info[IB_PORT_LINK_SPEED_EXT_SUPPORTED_F]);
    kSpeed2Enabled.write(info.bytes, kSpeed2Supported.read(info.bytes));
}

void forget_tables(World& world, NodeId id) {
    Device& device = world.devices[id];
    Node& node = world.fabric[id];
    node.lft.reset();
    device.lft.reset();
    device.adaptive = {};
    device.lane_maps.clear();
    device.mft.clear();
    for (const auto field : {IB_SW_LINEAR_FDB_TOP_F, IB_SW_MCAST_FDB_TOP_F, IB_SW_LIFE_TIME_F, IB_SW_DEF_PORT_F,
                             IB_SW_DEF_MCAST_PRIM_F, IB_SW_DEF_MCAST_NOT_PRIM_F, IB_SW_STATE_CHANGE_F})
        node.switch_info.set(field, 0);
    for (PortHardware& port : device.ports) {
        if (port.memory.lease) world.events.cancel(*port.memory.lease);
        port.memory = {};
    }
}

void start_port_0(World& world, NodeId id) {
    if (!world.fabric[id].is_switch()) return;
    Attribute& info = world.fabric[id].ports[0].info;
    set_state(info, world.is_base_port_0({id, 0}) ? PortState::active : PortState::init);
    info.set(IB_PORT_PHYS_STATE_F, physical::kLinkUp);
}

void start_node(World& world, NodeId id) {
    Node& node = world.fabric[id];
    for (const PortRef ref : world.ports_of(id)) {
        Port& port = world.fabric[ref];
        port.known = true;
        port.fdr10 = port.fdr10 || (port.peer && world.fabric[port.peer].fdr10);
        world.hardware(ref).supports_fdr10 = port.fdr10;
        world.memory(ref).reordered_sls = std::exchange(port.reordered_sls, 0);
        reset_port(world, ref);
        install_virtual_ports(world, ref);
        if (port.peer) raise_port(world, ref);
    }
    start_port_0(world, id);
    forget_traps(world, id);
    if (node.lft && !node.lft->empty() && node.switch_info[IB_SW_LINEAR_FDB_TOP_F] == 0)
        node.switch_info.set(IB_SW_LINEAR_FDB_TOP_F, node.lft->size() - 1);
    install_adaptive_routing(world, id);
}

}  // namespace

void start_fabric(World& world) {
    for (NodeId id = 0; id < world.devices.size(); ++id) start_node(world, id);
}

void power_off(World& world, NodeId node) {
    Device& device = world.devices[node];
    device.powered = false;
    ++device.boots;
    device.backlog = 0;
    device.idle_at = {};
    forget_traps(world, node);
    // A program that hears of it may close any of its endpoints.
    for (auto next = world.endpoints.begin(); next != world.endpoints.end();) {
        const auto [agent, endpoint] = *next;
        endpoint->power_lost(node);
        next = world.endpoints.upper_bound(agent);
    }
    for (const PortRef port : world.ports_of(node)) {
        drop_link(world, port);
        reset_port(world, port);
        reset_virtual_ports(world, port);
        forget_addresses_and_rates(world.fabric[port].info);
    }
    forget_tables(world, node);
    tell_drivers(world, node);
}

void power_on(World& world, NodeId node) {
    if (world.devices[node].powered) return;
    world.devices[node].powered = true;
    start_port_0(world, node);
    for (const PortRef port : world.ports_of(node)) train_link(world, port);
}

}  // namespace weft::sim
