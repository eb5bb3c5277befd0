#include "sim/agent.hpp"

#include "sim/adapter.hpp"
#include "sim/attributes.hpp"
#include "sim/links.hpp"
#include "sim/routes.hpp"
#include "sim/traps.hpp"
#include "sim/wire.hpp"

namespace weft::sim {
namespace {

/// From this M_Key protection level up, a Get with the wrong key is dropped too.
constexpr unsigned kReadProtected = 2;

bool has_m_key(const World& world, PortRef port, const Mad& mad) {
    const std::uint64_t key = world.fabric[port].info.wide(IB_PORT_MKEY_F);
    return key == 0 || key == mad.wide(IB_MAD_MKEY_F) || !world.behaviour(port).checks_m_key;
}

/// Protection lapses if no SMP with the right key follows a violation in time.
void start_lease(World& world, PortRef port) {
    const std::chrono::seconds period{world.fabric[port].info[IB_PORT_MKEY_LEASE_F]};
    if (period == 0s || world.memory(port).lease) return;
    world.memory(port).lease = world.events.after(period, [&world, port] {
        world.memory(port).lease.reset();
        world.fabric[port].info.set(IB_PORT_MKEY_PROT_BITS_F, 0);
    });
}

bool passes_m_key_check(World& world, PortRef port, const Mad& mad) {
    if (has_m_key(world, port, mad)) {
        if (const auto lease = std::exchange(world.memory(port).lease, {})) world.events.cancel(*lease);
        return true;
    }
    Attribute& info = world.fabric[port].info;
    if (mad.method() == Method::get && info[IB_PORT_MKEY_PROT_BITS_F] < kReadProtected) return true;
    count_violation(info, IB_PORT_MKEY_VIOL_F);
    renew_trap(world, port, trap::kBadMKey);
    start_lease(world, port);
    return false;
}

bool meets_fault(const Behaviour& behaviour, const Mad& mad, MftFault fault) {
    return behaviour.mft_fault == fault && mad.method() == Method::set && mad.smp_attribute() == SmpAttribute::mft;
}

bool is_forgotten(const Behaviour& behaviour, const Mad& mad) {
    return (behaviour.forgets_sets && mad.method() == Method::set) || meets_fault(behaviour, mad, MftFault::forgets);
}

bool is_vendor_attribute(SmpAttribute attribute) { return static_cast<unsigned>(attribute) >= 0xff00; }

bool is_optional(SmpAttribute attribute) {
    return is_vendor_attribute(attribute) && attribute != SmpAttribute::mellanox_port_info;
}

bool is_heard(World& world, PortRef port, const Mad& mad) {
    const Behaviour& behaviour = world.behaviour(port);
    if (behaviour.silent_on_vendor_attributes && is_optional(mad.smp_attribute())) return false;
    if (behaviour.silent || (behaviour.ignores_sets && mad.method() == Method::set)) return false;
    if (meets_fault(behaviour, mad, MftFault::loses)) return false;
    return passes_m_key_check(world, port, mad);
}

Outcome access_attribute(World& world, SmpAttribute attribute, const Access& access) {
    switch (attribute) {
        case SmpAttribute::node_description: return access_node_description(world, access);
        case SmpAttribute::node_info: return access_node_info(world, access);
        case SmpAttribute::switch_info: return access_switch_info(world, access);
        case SmpAttribute::port_info: return access_port_info(world, access);
        case SmpAttribute::pkey_table: return access_pkeys(world, access);
        case SmpAttribute::guid_info: return access_guids(world, access);
        case SmpAttribute::sl2vl: return access_sl2vl(world, access);
        case SmpAttribute::vl_arbitration: return access_vl_arbitration(world, access);
        case SmpAttribute::lft: return access_lft(world, access);
        case SmpAttribute::mft: return access_mft(world, access);
        case SmpAttribute::mellanox_port_info: return access_mellanox_port_info(world, access);
        case SmpAttribute::hierarchy_info: return access_hierarchy_info(world, access);
        default: break;
    }
    if (!is_vendor_attribute(attribute)) return {status::kUnsupported};
    return access_vendor_attribute(world, attribute, access);
}

Outcome execute(World& world, PortRef entry, const Mad& mad) {
    Behaviour& behaviour = world.devices[entry.node].behaviour;
    const bool is_set = mad.method() == Method::set;
    if (behaviour.checks_version && !mad.has_known_version()) return {status::kBadVersion};
    if (behaviour.busy_replies > 0) {
        --behaviour.busy_replies;
        return {status::kBusy};
    }
    if (is_set && behaviour.refuses_sets) return {status::kInvalidValue};
    if (meets_fault(behaviour, mad, MftFault::refuses)) return {status::kInvalidValue};
    const Attribute data = mad.smp_data();
    const bool writes = is_set && !is_forgotten(behaviour, mad);
    Outcome outcome =
        access_attribute(world, mad.smp_attribute(), {entry, mad.modifier(), writes ? &data : nullptr, &data});
    const PortRef port = world.fabric.end_port_of(entry);
    if (mad.smp_attribute() == SmpAttribute::port_info && !is_set && !has_m_key(world, port, mad) &&
        world.fabric[port].info[IB_PORT_MKEY_PROT_BITS_F] != 0)
        outcome.data.set_wide(IB_PORT_MKEY_F, 0);
    return outcome;
}

void bounce(World& world, PortRef port) {
    if (!port) return;
    drop_link(world, port);
    train_link(world, port);
}

void serve(World& world, PortRef entry, const Packet& request) {
    const Mad& mad = request.mad;
    Device& device = world.devices[entry.node];
    if (!is_heard(world, world.fabric.end_port_of(entry), mad)) return;
    const bool is_set = mad.method() == Method::set;
    ++(is_set ? device.counters.sets : device.counters.gets);
    if (is_vendor_attribute(mad.smp_attribute()))
        ++(is_set ? device.counters.vendor_sets : device.counters.vendor_gets);
    Attribute before;
    if (is_set && !world.watchers.empty())
        before = access_attribute(world, mad.smp_attribute(), {entry, mad.modifier(), nullptr}).data;
    const Outcome outcome = execute(world, entry, mad);
    tell_drivers(world, entry.node);
    const bool is_probe = !is_set && is_optional(mad.smp_attribute()) && outcome.status == status::kUnsupported;
    device.counters.rejections += outcome.status != status::kOk && outcome.status != status::kBusy && !is_probe;
    if (outcome.status == status::kUnsupported && device.behaviour.silent_on_unknown_attribute) return;

    const bool replies_first = device.behaviour.replies_before_link_drops;
    if (!replies_first) bounce(world, outcome.bounced);
    const bool is_done = outcome.status == status::kOk && !is_forgotten(device.behaviour, mad);
    if (is_done && !world.watchers.empty()) {
        // The answer to a vendor's Set may show what the device has not kept.
        Attribute after = outcome.data;
        if (is_set && is_vendor_attribute(mad.smp_attribute()))
            after = access_attribute(world, mad.smp_attribute(), {entry, mad.modifier(), nullptr}).data;
        const ServedSmp served{request.origin, entry, request.sent_at, mad, is_set ? before : after, after};
        for (const SmpWatcher& watcher : world.watchers) watcher(served);
    }
    if (is_done && is_set && world.on_set) {
        const SetHook hook = world.on_set;  // It may replace itself.
        hook(entry.node, mad.smp_attribute(), mad.modifier());
    }
    transmit(world, reply_to(world, entry, request, mad.smp_response(outcome.status, outcome.data)));
    if (replies_first) bounce(world, outcome.bounced);
}

Duration time_to_serve(const Behaviour& behaviour, const Mad& mad) {
    const bool sets_many_maps = mad.method() == Method::set && mad.smp_attribute() == SmpAttribute::sl2vl &&
                                (mad.modifier() & (kAllInputPorts | kAllOutputPorts)) != 0;
    return sets_many_maps ? std::max(behaviour.service_time, behaviour.wildcard_sl2vl_time) : behaviour.service_time;
}

/// An SMP from the device's own host is a firmware command: it waits its turn, but needs no VL15 buffer.
void enqueue(World& world, PortRef entry, const Packet& request) {
    Device& device = world.devices[entry.node];
    const unsigned slots = is_local(request.mad) ? 0 : 1;
    if (slots && device.backlog > device.behaviour.vl15_buffer) {
        ++device.counters.vl15_drops;
        return;
    }
    device.backlog += slots;
    const Time now = world.events.now();
    device.idle_at = std::max(device.idle_at, now) + time_to_serve(device.behaviour, request.mad);
    world.events.after(device.idle_at - now, [&world, &device, entry, request, slots, boots = device.boots] {
        if (device.boots != boots) return;
        device.backlog -= slots;
        serve(world, entry, request);
    });
}

bool is_for_agent(const Mad& mad) {
    if (mad.method() != Method::get && mad.method() != Method::set) return false;
    return mad.smp_attribute() != SmpAttribute::sm_info || !mad.has_known_version();
}

}  // namespace

bool offer_to_agent(World& world, PortRef entry, const Packet& packet) {
    const Mad& mad = packet.mad;
    if (mad.method() == Method::trap_repress) {
        const bool is_awaited = world.devices[entry.node].traps.contains(mad.tid());
        if (mad.smp_attribute() == SmpAttribute::notice && is_heard(world, world.fabric.end_port_of(entry), mad))
            repress_trap(world, entry.node, mad.tid());
        if (is_awaited) return true;
    }
    if (is_for_agent(mad)) {
        enqueue(world, entry, packet);
        return true;
    }
    return world.behaviour(entry).silent;
}

bool fails_locally(World& world, PortRef port, const Mad& mad) {
    return is_for_agent(mad) && !is_heard(world, port, mad);
}

}  // namespace weft::sim
