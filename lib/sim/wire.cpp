#include "sim/wire.hpp"

#include "mad/sa.hpp"
#include "sim/adapter.hpp"
#include "sim/agent.hpp"
#include "sim/congestion_agent.hpp"
#include "sim/counter_agent.hpp"
#include "sim/endpoint.hpp"
#include "sim/routes.hpp"
#include "sim/traps.hpp"
#include "sim/virtual_ports.hpp"

namespace weft::sim {
namespace {

constexpr std::size_t kSegmentData = kMadSize - kSaHeaderSize;
constexpr Duration kSegmentTime = 2us;
constexpr Duration kRepeatGap = 10us;

Endpoint* find_endpoint(const World& world, std::uint32_t agent) {
    const auto found = world.endpoints.find(agent);
    return found == world.endpoints.end() ? nullptr : found->second;
}

std::optional<std::uint8_t> find_gid(const World& world, PortRef port, std::uint16_t vport, const GidBytes& gid) {
    if (gid == GidBytes{}) return std::nullopt;
    if (vport != 0) return world.gid(port, 0, vport) == gid ? std::optional<std::uint8_t>(0) : std::nullopt;
    if (is_administrator_gid(world, port, gid)) return 0;
    for (std::size_t slot = 0, count = world.guids(port).size(); slot < count; ++slot)
        if (world.gid(port, slot) == gid) return slot;
    return std::nullopt;
}

void count_bad_pkey(World& world, PortRef port, std::uint16_t vport) {
    if (vport == 0) {
        count_violation(world.fabric[port].info, IB_PORT_PKEY_VIOL_F);
        return renew_trap(world, port, trap::kBadPKey);
    }
    std::uint16_t& count = world.hardware(port).virtualization->functions.at(vport).pkey_violations;
    count = std::min(count + 1, 0xffff);
    renew_trap(world, port, kVirtualBadPKeyTrap, vport);
}

/// The sender's address as the receiver sees it, or nothing if the port discards the packet.
std::optional<Address> admit(World& world, PortRef port, const Packet& packet) {
    Address from{packet.source_lid, packet.source_qp, packet.sl};
    const std::uint16_t vport = packet.destination_vport;
    if (packet.destination_lid < kFirstMulticastLid && vport == 0)
        from.path_bits = packet.destination_lid & (world.fabric[port].lid_count() - 1);
    if (packet.mad.is_smp()) return from;
    if (!is_open(world, port, vport)) return std::nullopt;
    if (const auto index = find_pkey(world, port, packet.pkey, vport)) {
        from.pkey_index = *index;
    } else if (world.behaviour(port).checks_pkeys) {
        count_bad_pkey(world, port, vport);
        return std::nullopt;
    }
    if (packet.global) {
        const std::optional<std::uint8_t> slot =
            packet.is_multicast() ? 0 : find_gid(world, port, vport, packet.global->gid);
        if (!slot) return std::nullopt;
        from.global = packet.global;
        from.global->gid = world.gid(packet.origin, packet.global->gid_index, packet.origin_vport);
        from.global->gid_index = *slot;
    }
    return from;
}

/// Responses find their program by TID, and requests by registration.
Endpoint* addressee(World& world, PortRef port, const Packet& packet) {
    if (packet.mad.is_response()) {
        Endpoint* asker = find_endpoint(world, packet.mad.tid() >> 32);
        return asker && asker->listens_for(port, packet) ? asker : nullptr;
    }
    for (Endpoint* listener : world.hardware(port).listeners)
        if (listener->listens_for(port, packet)) return listener;
    return nullptr;
}

/// A table gets through only if its acknowledgements find their way back.
bool acknowledge(World& world, PortRef entry, const Packet& packet) {
    Packet acknowledgement = reply_to(world, entry, packet, packet.mad);
    if (!follow_route(world, acknowledgement).entry) return false;
    if (Endpoint* sender = find_endpoint(world, packet.sender)) sender->acknowledged(packet);
    return true;
}

void answer_unclaimed(World& world, PortRef entry, const Packet& packet) {
    const Method method = packet.mad.method();
    if ((method != Method::get && method != Method::set) || is_local(packet.mad)) return;
    if (packet.destination_vport != 0) return;
    if (packet.mad.mad_class() == MadClass::performance) {
        if (const auto answer =
                answer_performance(world, world.fabric.end_port_of(entry), packet.destination_qp, packet.mad))
            transmit(world, reply_to(world, entry, packet, *answer));
        return;
    }
    if (packet.destination_qp > 1) return;
    if (packet.mad.mad_class() == MadClass::congestion) {
        if (const auto answer = answer_congestion(world, world.fabric.end_port_of(entry), packet.mad))
            transmit(world, reply_to(world, entry, packet, *answer));
        return;
    }
    transmit(world,
             reply_to(world, entry, packet, packet.mad.smp_response(status::kUnsupported, packet.mad.smp_data())));
}

/// A real kernel gets what is neither for the firmware nor for a simulated program on its port.
bool is_for_driver(const Packet& packet, const Endpoint* endpoint) {
    if (packet.table || is_local(packet.mad)) return false;
    if (packet.mad.is_response()) return !endpoint || !endpoint->awaits(packet);
    return !endpoint && !packet.mad.is_device_service();
}

const Adapter* driver_of(const PortHardware& hardware, std::uint16_t vport) {
    if (vport == 0) return hardware.adapter;
    return hardware.virtual_adapters.contains(vport) ? hardware.virtual_adapters.at(vport) : nullptr;
}

void hand_to_function(World& world, PortRef entry, std::uint16_t vport, Packet& packet) {
    const PortRef port = world.fabric.end_port_of(entry);
    packet.destination_vport = vport;
    if (packet.mad.is_smp() && offer_to_agent(world, entry, packet)) return;
    const std::optional<Address> from = admit(world, port, packet);
    if (!from) return;
    Endpoint* endpoint = packet.data ? nullptr : addressee(world, port, packet);
    const Adapter* adapter = driver_of(world.hardware(port), vport);
    if (adapter && is_for_driver(packet, endpoint)) return adapter->receive(*from, packet);
    if (packet.mad[IB_MAD_BASEVER_F] != 1) return;
    if (!endpoint) return answer_unclaimed(world, entry, packet);
    if (!packet.table || acknowledge(world, entry, packet)) endpoint->receive(*from, packet);
}

void arrive(World& world, PortRef entry, Packet& packet) {
    if (!world.devices[entry.node].powered) return;
    const PortRef port = world.fabric.end_port_of(entry);
    if (packet.is_multicast()) {
        // A function without the partition has not attached to the group, so it counts no violation.
        for (const auto& [index, adapter] : std::map(world.hardware(port).virtual_adapters))
            if (find_pkey(world, port, packet.pkey, index)) hand_to_function(world, entry, index, packet);
    }
    if (const auto vport = receiving_vport(world, port, packet)) hand_to_function(world, entry, *vport, packet);
}

Duration accidental_delay(World& world) {
    const Conditions& conditions = world.conditions;
    Duration delay{};
    if (world.happens(conditions.delay)) delay += conditions.delay_time;
    if (world.happens(conditions.reorder)) delay += Duration(world.below(conditions.reorder_time.count() + 1));
    return delay;
}

bool passes_filter(World& world, PortRef entry, Packet& packet) {
    if (!world.filter || packet.data) return true;
    const Filter filter = world.filter;  // It may replace itself.
    return filter(packet.origin, world.fabric.end_port_of(entry), packet.mad);
}

void carry(World& world, Packet packet, const Arrival& arrival) {
    const bool is_exposed = !is_local(packet.mad);
    if (!arrival.entry || (is_exposed && world.happens(world.conditions.loss))) return;
    Duration journey = world.profile.host_latency + world.profile.hop_latency * arrival.hops;
    if (packet.table) journey += kSegmentTime * segment_count(packet.table->size());
    if (is_exposed) journey += accidental_delay(world);
    auto land = [&world, entry = arrival.entry, packet = std::move(packet)]() mutable {
        if (passes_filter(world, entry, packet)) arrive(world, entry, packet);
    };
    if (is_exposed && world.happens(world.conditions.repeat)) world.events.after(journey + kRepeatGap, land);
    world.events.after(journey, std::move(land));
}

}  // namespace

void address_packet(const World& world, Packet& packet, PortRef port, std::uint32_t qp, const Address& to) {
    packet.origin = port;
    packet.source_lid = world.lid_of(port, packet.origin_vport);
    if (packet.origin_vport == 0) packet.source_lid |= to.path_bits & (world.fabric[port].lid_count() - 1);
    packet.destination_lid = to.lid;
    packet.destination_qp = to.qp;
    packet.sl = to.sl % 16;
    if (packet.mad.is_smp()) return;
    const std::vector<std::uint16_t>& pkeys = world.pkeys(port, packet.origin_vport);
    packet.source_qp = qp;
    packet.pkey = to.pkey_index < pkeys.size() ? pkeys[to.pkey_index] : 0;
    packet.global = to.global;
}

void transmit(World& world, Packet packet) {
    packet.sent_at = world.events.now();
    if (packet.data && packet.is_multicast()) {
        for (const Arrival& arrival : follow_multicast(world, packet)) carry(world, packet, arrival);
        return;
    }
    const Arrival arrival = follow_route(world, packet);
    carry(world, std::move(packet), arrival);
}

Packet reply_to(const World& world, PortRef entry, const Packet& request, const Mad& answer) {
    Packet reply{answer};
    reply.origin = world.fabric.end_port_of(entry);
    reply.origin_vport = request.destination_vport;
    reply.source_lid = request.destination_lid;
    reply.destination_lid = request.source_lid;
    reply.source_qp = request.destination_qp;
    reply.destination_qp = request.source_qp;
    reply.sl = request.sl;
    if (answer.is_smp()) return reply;
    const std::optional<std::uint16_t> index = find_pkey(world, reply.origin, request.pkey, reply.origin_vport);
    reply.pkey = index ? world.pkeys(reply.origin, reply.origin_vport)[*index] : request.pkey;
    reply.global = request.global;
    if (reply.global) {
        reply.global->gid = world.gid(request.origin, request.global->gid_index, request.origin_vport);
        reply.global->gid_index = find_gid(world, reply.origin, reply.origin_vport, request.global->gid).value_or(0);
    }
    return reply;
}

std::size_t segment_count(std::size_t size) {
    return std::max<std::size_t>(1, (size - kSaHeaderSize + kSegmentData - 1) / kSegmentData);
}

}  // namespace weft::sim
