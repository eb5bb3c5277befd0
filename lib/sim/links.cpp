#include "sim/links.hpp"

#include <bit>

#include "sim/adapter.hpp"
#include "sim/counter_agent.hpp"
#include "sim/traps.hpp"
#include "sim/virtual_ports.hpp"

namespace weft::sim {
namespace {

constexpr unsigned kQdr = 4;

void report_change(World& world, PortRef port) {
    Node& node = world.fabric[port.node];
    settle_virtual_ports(world, port);
    if (!node.is_switch()) return tell_drivers(world, port.node);
    node.switch_info.set(IB_SW_STATE_CHANGE_F, 1);
    renew_trap(world, port, trap::kLinkStateChange);
}

bool is_willing(const World& world, PortRef port) {
    return world.devices[port.node].powered && world.fabric[port].info[IB_PORT_PHYS_STATE_F] != physical::kDisabled;
}

/// Gives both ends the best width and speed that both have enabled. False if there is none.
bool negotiate(World& world, PortRef a, PortRef b) {
    const auto common = [&](MAD_FIELDS field) { return world.fabric[a].info[field] & world.fabric[b].info[field]; };
    const bool has_fdr10 = world.hardware(a).offers_fdr10() && world.hardware(b).offers_fdr10();
    const unsigned width = widest_width(common(IB_PORT_LINK_WIDTH_ENABLED_F));
    const unsigned speed = std::bit_floor(common(IB_PORT_LINK_SPEED_ENABLED_F));
    const unsigned extended = std::bit_floor(common(IB_PORT_LINK_SPEED_EXT_ENABLED_F));
    const unsigned second =
        kSpeed2Enabled.read(world.fabric[a].info.bytes) & kSpeed2Enabled.read(world.fabric[b].info.bytes) & 1;
    if (width == 0 || speed == 0) return false;
    for (const PortRef end : {a, b}) {
        Port& port = world.fabric[end];
        port.info.set(IB_PORT_LINK_WIDTH_ACTIVE_F, width);
        port.info.set(IB_PORT_LINK_SPEED_ACTIVE_F, speed);
        port.info.set(IB_PORT_LINK_SPEED_EXT_ACTIVE_F, extended);
        if (kSpeed2Supported.read(port.info.bytes) != 0) kSpeed2Active.write(port.info.bytes, second);
        port.fdr10 = speed == kQdr && extended == 0 && has_fdr10;
    }
    return true;
}

}  // namespace

void drop_link(World& world, PortRef port) {
    for (const PortRef end : {port, world.fabric[port].peer}) {
        if (!end) continue;
        if (const auto abandoned = world.training.extract(end)) world.events.cancel(abandoned.mapped());
        Attribute& info = world.fabric[end].info;
        if (info[IB_PORT_PHYS_STATE_F] != physical::kDisabled) info.set(IB_PORT_PHYS_STATE_F, physical::kPolling);
        if (state_of(info) == PortState::down) continue;
        advance_counters(world, end);
        world.memory(end).stale_sm_lid.reset();
        ++world.memory(end).counts[perf::kLinkDowns];
        set_state(info, PortState::down);
        report_change(world, end);
    }
}

void train_link(World& world, PortRef port) {
    const PortRef peer = world.fabric[port].peer;
    if (!peer || world.fabric[port].state() != PortState::down || !is_willing(world, port) || !is_willing(world, peer))
        return;
    const PortRef key = std::min(port, peer);
    if (world.training.contains(key)) return;
    world.training[key] = world.events.after(world.conditions.training_time, [&world, key, port, peer] {
        world.training.erase(key);
        if (!negotiate(world, port, peer)) return;
        raise_port(world, port);
        raise_port(world, peer);
    });
}

void raise_port(World& world, PortRef port) {
    advance_counters(world, port);
    Attribute& info = world.fabric[port].info;
    set_state(info, PortState::init);
    info.set(IB_PORT_PHYS_STATE_F, physical::kLinkUp);
    report_change(world, port);
}

}  // namespace weft::sim
