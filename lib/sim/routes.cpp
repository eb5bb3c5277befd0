#include "sim/routes.hpp"

#include "sim/attributes.hpp"
#include "sim/traffic.hpp"
#include "sim/traps.hpp"
#include "sim/virtual_ports.hpp"

namespace weft::sim {
namespace {

/// A packet that has come this far is circulating, and its lifetime is over.
constexpr unsigned kMostHops = 255;

bool is_up(const World& world, PortRef port) {
    const Node& node = world.fabric[port.node];
    return port.number != 0 && port.number <= node.port_count() && node.ports[port.number].peer &&
           node.ports[port.number].state() != PortState::down;
}

/// Armed ports receive data, and only Active ones send it.
bool carries_data(const World& world, PortRef out) {
    const Port& port = world.fabric[out];
    return port.state() == PortState::active && world.fabric[port.peer].state() >= PortState::armed;
}

/// A port that still has its factory low-priority table serves every VL.
bool is_served(const World& world, PortRef port, unsigned vl) {
    const auto& blocks = world.memory(port).vl_arbitration;
    if (!blocks.contains(1) || world.fabric[port].info[IB_PORT_OPER_VLS_F] == 1) return true;
    return std::ranges::any_of(blocks, [&](const auto& block) {
        const auto& bytes = block.second.bytes;
        for (std::size_t entry = 0; entry < kArbitrationEntriesPerBlock; ++entry)
            if ((bytes.at(2 * entry) & 0xf) == vl && bytes.at(2 * entry + 1) != 0) return true;
        return false;
    });
}

bool has_lane(const World& world, const Step& step, unsigned sl) {
    if (!world.behaviour(step.out).checks_lanes) return true;
    const unsigned vl = world.vl(step.out.node, step.in, step.out.number, sl);
    return vl < vl_count(world.fabric[step.out].info[IB_PORT_OPER_VLS_F]) && is_served(world, step.out, vl) &&
           !world.stalled.contains({step.out, vl});
}

bool passes_enforcement(World& world, PortRef port, MAD_FIELDS direction, std::uint16_t pkey) {
    if (world.holds_lid(port) || !world.fabric[port].info[direction] || !world.behaviour(port).checks_pkeys)
        return true;
    // A switch port filters by partition. Coming in, a limited member must also not pose as a full one.
    const bool allowed = std::ranges::any_of(world.memory(port).pkeys, [&](std::uint16_t key) {
        return (key | kFullMember) == (pkey | kFullMember) && (direction == IB_PORT_PART_EN_OUTB_F || key >= pkey);
    });
    if (!allowed) renew_trap(world, port, trap::kBadSwitchPKey);
    return allowed;
}

Arrival follow_as_smp(const World& world, PortRef start, Lid lid) {
    return follow_tables(world, start, lid, {}, [](const Step&) { return true; });
}

bool passes_physical_table(const World& world, PortRef port, std::uint16_t vport, std::uint16_t pkey) {
    return vport == 0 || !world.behaviour(port).filters_by_physical_pkeys || find_pkey(world, port, pkey | kFullMember);
}

bool fits_mtu(const World& world, PortRef out, const Packet& packet) {
    return !packet.data || packet.data->size() <= 128U << world.fabric[out].info[IB_PORT_NEIGHBOR_MTU_F];
}

bool crosses_as_data(World& world, const Step& step, const Packet& packet) {
    return carries_data(world, step.out) && has_lane(world, step, packet.sl) && fits_mtu(world, step.out, packet) &&
           passes_enforcement(world, step.out, IB_PORT_PART_EN_OUTB_F, packet.pkey) &&
           passes_enforcement(world, world.fabric[step.out].peer, IB_PORT_PART_EN_INB_F, packet.pkey);
}

bool may_send_data(const World& world, const Packet& packet) {
    return world.fabric[packet.origin].state() == PortState::active &&
           is_open(world, packet.origin, packet.origin_vport) &&
           passes_physical_table(world, packet.origin, packet.origin_vport, packet.pkey);
}

Arrival follow_as_data(World& world, const Packet& packet) {
    if (!may_send_data(world, packet)) return {};
    const Arrival arrival = follow_tables(world, packet.origin, packet.destination_lid, {packet.sl},
                                          [&](const Step& step) { return crosses_as_data(world, step, packet); });
    const bool is_ready =
        arrival.entry && world.fabric[world.fabric.end_port_of(arrival.entry)].state() >= PortState::armed;
    return is_ready ? arrival : Arrival{};
}

/// The directed part of a route. Only switches pass an SMP on.
Arrival follow_path(const World& world, Mad& mad, Arrival at) {
    const bool returning = mad[IB_DRSMP_DIRECTION_F] != 0;
    const unsigned count = mad[IB_DRSMP_HOPCNT_F];
    if (count > Route::kMaxHops || (count > 0 && mad[IB_DRSMP_HOPPTR_F] != (returning ? count + 1 : 0))) return {};
    const std::size_t path = returning ? Mad::kReturnPathOffset : Mad::kInitialPathOffset;
    for (unsigned taken = 0; taken < count; ++taken, ++at.hops) {
        const unsigned hop = returning ? count - taken : taken + 1;
        const PortRef out{at.entry.node, mad.bytes.at(path + hop)};
        const bool may_leave = world.fabric[out.node].is_switch() || (at.hops == 0 && out == at.entry);
        if (!may_leave || !is_up(world, out)) return {};
        at.entry = world.fabric[out].peer;
        if (!returning) mad.bytes.at(Mad::kReturnPathOffset + hop) = at.entry.number;
    }
    mad.set(IB_DRSMP_HOPPTR_F, returning ? 0 : count + 1);
    return at;
}

/// A directed route may begin and end with a LID-routed part.
Arrival follow_directed(const World& world, Packet& packet) {
    const bool returning = packet.mad[IB_DRSMP_DIRECTION_F] != 0;
    const Lid near_end = packet.mad[returning ? IB_DRSMP_DRDLID_F : IB_DRSMP_DRSLID_F];
    const Lid far_end = packet.mad[returning ? IB_DRSMP_DRSLID_F : IB_DRSMP_DRDLID_F];
    if (near_end == kPermissiveLid && packet.destination_lid != kPermissiveLid && !is_local(packet.mad)) return {};
    Arrival at{packet.origin};
    if (near_end != kPermissiveLid) at = follow_as_smp(world, packet.origin, packet.destination_lid);
    if (at.entry) at = follow_path(world, packet.mad, at);
    packet.source_lid = kPermissiveLid;
    packet.destination_lid = far_end;
    if (!at.entry || far_end == kPermissiveLid) return at;
    if (at.hops > 0 && !world.fabric[at.entry.node].is_switch()) return {};
    const PortRef relay = world.fabric.end_port_of(at.entry);
    packet.source_lid = world.fabric[relay].lid();
    const Arrival rest = follow_as_smp(world, relay, far_end);
    return {rest.entry, at.hops + rest.hops};
}

}  // namespace

Arrival follow_tables(const World& world, PortRef start, Lid lid, Flow flow,
                      const std::function<bool(const Step&)>& may_cross) {
    for (Arrival at{start}; at.hops < kMostHops; ++at.hops) {
        Step step{0, at.entry};
        if (world.fabric[at.entry.node].is_switch()) {
            step = {at.entry.number, {at.entry.node, choose_port(world, at.entry.node, lid, flow)}};
            if (step.out.number == 0) return world.answers_to(step.out, lid) ? at : Arrival{};
            if (step.out.number == step.in) return {};
        } else if (world.answers_to(at.entry, lid)) {
            return at;
        } else if (at.hops > 0) {
            return {};
        }
        if (!is_up(world, step.out) || !may_cross(step)) return {};
        at.entry = world.fabric[step.out].peer;
    }
    return {};
}

Arrival follow_route(World& world, Packet& packet) {
    if (!world.devices[packet.origin.node].powered || packet.mad.is_smp() != (packet.destination_qp == 0)) return {};
    if (packet.mad.mad_class() == MadClass::directed) return follow_directed(world, packet);
    return packet.mad.is_smp() ? follow_as_smp(world, packet.origin, packet.destination_lid)
                               : follow_as_data(world, packet);
}

std::vector<Arrival> follow_multicast(World& world, const Packet& packet) {
    if (!packet.global || packet.destination_qp != kMulticastQp || !may_send_data(world, packet)) return {};
    std::vector<Arrival> arrivals;
    std::set<std::pair<std::uint8_t, PortRef>> taken;
    std::vector<std::pair<Step, unsigned>> pending{{{0, packet.origin}, 1}};
    while (!pending.empty()) {
        const auto [step, hops] = pending.back();
        pending.pop_back();
        if (!is_up(world, step.out) || !taken.emplace(step.in, step.out).second) continue;
        if (!crosses_as_data(world, step, packet)) continue;
        const PortRef entry = world.fabric[step.out].peer;
        if (!world.fabric[entry.node].is_switch()) {
            arrivals.push_back({entry, hops});
            continue;
        }
        for (const PortRef out : world.ports_of(entry.node))
            if (out != entry && is_in_group(world, out, packet.destination_lid))
                pending.push_back({{entry.number, out}, hops + 1});
    }
    return arrivals;
}

bool is_sendable(const Mad& mad, PortRef port) {
    const bool returning = mad[IB_DRSMP_DIRECTION_F] != 0;
    const unsigned count = mad[IB_DRSMP_HOPCNT_F];
    const unsigned pointer = mad[IB_DRSMP_HOPPTR_F];
    if (count > Route::kMaxHops) return false;
    // With the pointer at the wrong end the kernel takes the SMP to have arrived, and it goes nowhere.
    if (pointer != (returning ? count + 1 : 0)) return pointer == (returning ? 0 : count + 1);
    if (count == 0 || port.number == 0 || mad[returning ? IB_DRSMP_DRDLID_F : IB_DRSMP_DRSLID_F] != kPermissiveLid)
        return true;
    return mad.bytes.at(returning ? Mad::kReturnPathOffset + count : Mad::kInitialPathOffset + 1) == port.number;
}

bool is_local(const Mad& mad) {
    return mad.mad_class() == MadClass::directed && mad[IB_DRSMP_HOPCNT_F] == 0 &&
           mad[IB_DRSMP_DRSLID_F] == kPermissiveLid && mad[IB_DRSMP_DRDLID_F] == kPermissiveLid;
}

std::optional<std::uint16_t> find_pkey(const World& world, PortRef port, std::uint16_t pkey, std::uint16_t vport) {
    if (!passes_physical_table(world, port, vport, pkey)) return std::nullopt;
    const std::vector<std::uint16_t>& keys = world.pkeys(port, vport);
    auto found = std::ranges::find(keys, pkey | kFullMember);
    if (found == keys.end() && pkey & kFullMember) found = std::ranges::find(keys, pkey & ~kFullMember);
    if (found == keys.end() || (pkey & ~kFullMember) == 0) return std::nullopt;
    return found - keys.begin();
}

}  // namespace weft::sim
