#include "sim/traps.hpp"

#include "sim/virtual_ports.hpp"
#include "sim/wire.hpp"

namespace weft::sim {
namespace {

constexpr unsigned kSystemImageTrap = 145;
constexpr unsigned kUrgent = 1;
constexpr unsigned kSecurity = 2;
constexpr unsigned kInformational = 4;
constexpr BitField kNewSystemImage{128, 64};
constexpr unsigned kOtherLocalChanges = 0x01;
constexpr unsigned kNewVNodeDescription = 0x0001;

unsigned notice_type(unsigned number) {
    if (number >= trap::kBadMKey) return kSecurity;
    return number >= trap::kLocalChange ? kInformational : kUrgent;
}

Attribute make_notice(const Fabric& fabric, PortRef port, unsigned number) {
    const Port& issuer = fabric[fabric.end_port_of(port)];
    Attribute notice;
    notice.set(IB_NOTICE_IS_GENERIC_F, 1);
    notice.set(IB_NOTICE_TYPE_F, notice_type(number));
    notice.set(IB_NOTICE_PRODUCER_F, static_cast<unsigned>(fabric[port.node].type));
    notice.set(IB_NOTICE_TRAP_NUMBER_F, number & 0xffff);
    notice.set(IB_NOTICE_ISSUER_LID_F, issuer.lid());
    // Only trap 128 has its LID at the very start of the details.
    notice.set(number == trap::kLinkStateChange ? IB_NOTICE_DATA_LID_F : IB_NOTICE_DATA_144_LID_F, issuer.lid());
    if (number >= trap::kLinkIntegrity && number <= trap::kFlowControlWatchdog)
        trap::kPortNumber.write(notice.bytes, port.number);
    if (number == trap::kLocalChange) notice.set(IB_NOTICE_DATA_144_CAPMASK_F, issuer.info[IB_PORT_CAPMASK_F]);
    if (number == kSystemImageTrap)
        kNewSystemImage.write(notice.bytes, fabric[port.node].info.wide(IB_NODE_SYSTEM_GUID_F));
    return notice;
}

bool has_vendor_form(unsigned number) {
    return number == kVirtualLocalChangeTrap || number == kVirtualStateChangeTrap || number == kVirtualBadPKeyTrap ||
           number == kVirtualBadQKeyTrap;
}

/// The header has a vendor and a device where a generic Notice has a producer and a number.
Attribute make_vendor_notice(const World& world, PortRef issuer, unsigned number, std::uint16_t vport) {
    const Behaviour& behaviour = world.behaviour(issuer);
    const Attribute& node_info = world.fabric[issuer.node].info;
    const bool is_odd = behaviour.odd_vport_trap_header;
    Attribute notice;
    notice.set(IB_NOTICE_IS_GENERIC_F, behaviour.vport_traps_are_generic);
    notice.set(IB_NOTICE_TYPE_F, is_odd ? kUrgent : kInformational);
    notice.set(IB_NOTICE_PRODUCER_F, is_odd ? 0 : node_info[IB_NODE_VENDORID_F]);
    notice.set(IB_NOTICE_TRAP_NUMBER_F, is_odd ? trap::kLinkStateChange : node_info[IB_NODE_DEVID_F]);
    notice.set(IB_NOTICE_ISSUER_LID_F, world.fabric[issuer].lid());
    const std::span details = std::span(notice.bytes).subspan(10);
    bytes_at(2, 2).write(details, world.fabric[issuer].lid());
    bytes_at(52, 2).write(details, number);
    if (number >= kVirtualBadPKeyTrap) bytes_at(50, 2).write(details, vport);
    if (number != kVirtualLocalChangeTrap) return notice;
    const VirtualFunction* function = world.function(issuer, vport);
    details[5] = kOtherLocalChanges;
    bytes_at(6, 2).write(details, function ? function->capabilities : 0);
    bytes_at(8, 2).write(details, kNewVNodeDescription);
    bytes_at(12, 2).write(details, vport - (function && behaviour.numbers_vfs_from_0 ? 1 : 0));
    return notice;
}

Packet trap_packet(const Fabric& fabric, PortRef issuer, std::uint64_t tid, const Attribute& notice) {
    Packet packet{Mad::request(MadClass::lid_routed, Method::trap, static_cast<std::uint16_t>(SmpAttribute::notice))};
    packet.mad.set_wide(IB_MAD_TRID_F, tid);
    packet.mad.set_smp_data(notice);
    packet.origin = issuer;
    packet.source_lid = fabric[issuer].lid();
    packet.destination_lid = fabric[issuer].info[IB_PORT_SMLID_F];
    return packet;
}

void send_copy(World& world, NodeId node, std::uint64_t tid) {
    Device& device = world.devices[node];
    PendingTrap& pending = device.traps.at(tid);
    Packet packet = trap_packet(world.fabric, {node, pending.port}, tid, pending.notice);
    if (device.behaviour.trap_interval > Duration{})
        pending.next_copy =
            world.events.after(device.behaviour.trap_interval, [&world, node, tid] { send_copy(world, node, tid); });
    else
        device.traps.erase(tid);
    if (device.behaviour.silent) return;
    ++device.counters.traps_sent;
    if (!world.happens(world.conditions.trap_loss)) transmit(world, std::move(packet));
}

}  // namespace

void raise_trap(World& world, PortRef port, unsigned number, std::uint16_t vport) {
    Device& device = world.devices[port.node];
    const PortRef issuer = world.fabric.end_port_of(port);
    if (!device.powered || !device.behaviour.sends_traps || world.fabric[issuer].info[IB_PORT_SMLID_F] == 0) return;
    const std::uint64_t tid = ++world.last_trap_tid;
    const TimerId first_copy = world.events.after(device.behaviour.service_time,
                                                  [&world, node = port.node, tid] { send_copy(world, node, tid); });
    const Attribute notice = has_vendor_form(number) ? make_vendor_notice(world, issuer, number, vport)
                                                     : make_notice(world.fabric, port, number);
    device.traps.emplace(tid, PendingTrap{issuer.number, number, notice, first_copy});
}

void renew_trap(World& world, PortRef port, unsigned number, std::uint16_t vport) {
    auto& traps = world.devices[port.node].traps;
    const auto old = std::ranges::find_if(traps, [&](const auto& entry) {
        return entry.second.number == number && entry.second.port == world.fabric.end_port_of(port).number;
    });
    if (old != traps.end()) {
        world.events.cancel(old->second.next_copy);
        traps.erase(old);
    }
    raise_trap(world, port, number, vport);
}

void repress_trap(World& world, NodeId node, std::uint64_t tid) {
    Device& device = world.devices[node];
    if (const auto repressed = device.traps.extract(tid)) {
        world.events.cancel(repressed.mapped().next_copy);
        ++device.counters.traps_repressed;
    }
}

void forget_traps(World& world, NodeId node) {
    for (const auto& [tid, pending] : std::exchange(world.devices[node].traps, {}))
        world.events.cancel(pending.next_copy);
}

}  // namespace weft::sim
