#include "sim/adapter.hpp"

#include "sim/traps.hpp"
#include "sim/virtual_ports.hpp"
#include "sim/wire.hpp"

namespace weft::sim {
namespace {

constexpr Patience kCommandPatience{10s};

/// A kernel moves the hop pointer one step as it sends and one as it receives. The routes here take both steps too, so
/// a packet that passes a real kernel has that one taken back.
void take_back_hop(Mad& mad, MAD_FIELDS end_if_outbound, MAD_FIELDS end_if_returning) {
    if (mad.mad_class() != MadClass::directed) return;
    const bool returning = mad[IB_DRSMP_DIRECTION_F] != 0;
    if (mad[returning ? end_if_returning : end_if_outbound] != kPermissiveLid) return;
    const unsigned pointer = mad[IB_DRSMP_HOPPTR_F];
    mad.set(IB_DRSMP_HOPPTR_F, (returning ? pointer + 1 : pointer - 1) & 0xff);
}

/// A table's empty slots at the end count for nothing.
std::vector<std::uint16_t> without_empty_end(std::vector<std::uint16_t> pkeys) {
    while (!pkeys.empty() && pkeys.back() == 0) pkeys.pop_back();
    return pkeys;
}

}  // namespace

Adapter::Adapter(Network& network, PortRef port, Driver driver, std::uint16_t vport)
    : network_(network),
      world_(*network.world_),
      port_(port),
      vport_(vport),
      driver_(std::move(driver)),
      seen_(look()),
      firmware_(network, port, 0) {
    if (vport_ == 0)
        world_.hardware(port_).adapter = this;
    else
        world_.hardware(port_).virtual_adapters[vport_] = this;
}

Adapter::~Adapter() {
    if (vport_ == 0)
        world_.hardware(port_).adapter = nullptr;
    else
        world_.hardware(port_).virtual_adapters.erase(vport_);
    change_capabilities(0, added_capabilities_);
}

void Adapter::send(const Datagram& datagram) {
    if (vport_ != 0 && (!datagram.peer.global || datagram.local_qp == 0 || datagram.peer.qp == 0)) return;
    Packet packet;
    packet.origin_vport = vport_;
    if (datagram.local_qp <= 1 || datagram.peer.qp <= 1) {
        if (datagram.payload.size() != kMadSize) return;
        packet.mad = Mad::from(datagram.payload);
        take_back_hop(packet.mad, IB_DRSMP_DRSLID_F, IB_DRSMP_DRDLID_F);
    } else {
        packet.data = std::make_shared<const Bytes>(datagram.payload);
    }
    address_packet(world_, packet, port_, datagram.local_qp, datagram.peer);
    packet.qkey = datagram.qkey;
    packet.is_from_adapter = true;
    transmit(world_, std::move(packet));
}

void Adapter::receive(const Address& from, const Packet& packet) const {
    Datagram datagram{from, packet.destination_qp, packet.qkey};
    Mad mad = packet.mad;
    take_back_hop(mad, IB_DRSMP_DRDLID_F, IB_DRSMP_DRSLID_F);
    datagram.payload = packet.data ? *packet.data : Bytes(mad.bytes.begin(), mad.bytes.end());
    datagram.local_lid = packet.destination_lid;
    if (packet.global) datagram.local_gid = packet.global->gid;
    datagram.pkey = packet.pkey;
    driver_.receive(datagram);
}

void Adapter::run_smp(const Mad& smp, const std::function<void(const std::optional<Mad>&)>& done) {
    if (vport_ != 0) return done(std::nullopt);
    // The kernel has found that the SMP is for this port, and firmware does not look at its route again.
    Mad local = smp;
    local.set_wide(IB_MAD_TRID_F, ++last_command_);
    for (const auto field : {IB_DRSMP_HOPCNT_F, IB_DRSMP_HOPPTR_F, IB_DRSMP_DIRECTION_F}) local.set(field, 0);
    for (const auto field : {IB_DRSMP_DRSLID_F, IB_DRSMP_DRDLID_F}) local.set(field, kPermissiveLid);
    const auto error = firmware_.send({}, local.bytes, kCommandPatience, [smp, done](const Message& message) {
        if (message.timed_out) return done(std::nullopt);
        const Mad answer = Mad::from(message.mad);
        done(smp.smp_response(answer.status(), answer.smp_data()));
    });
    if (error) done(std::nullopt);
}

bool Adapter::change_capabilities(std::uint32_t set, std::uint32_t clear) {
    if (vport_ != 0) return change_virtual_capabilities(set, clear);
    if (set & capability::kIsSm && !is_sm_) {
        if (world_.hardware(port_).manager) return false;
        is_sm_.emplace(network_, port_, 0).hold_is_sm();
    }
    if (clear & capability::kIsSm) is_sm_.reset();
    Attribute& info = world_.fabric[port_].info;
    const std::uint32_t held = info[IB_PORT_CAPMASK_F];
    const std::uint32_t wanted = (held | (set & ~capability::kIsSm)) & ~(clear & ~capability::kIsSm);
    added_capabilities_ |= wanted & ~held;
    info.set(IB_PORT_CAPMASK_F, wanted);
    if (wanted != held) renew_trap(world_, port_, trap::kLocalChange);
    tell_drivers(world_, port_.node);
    return true;
}

/// Of the bits that VPortInfo has, a kernel sets only that of the connection manager.
bool Adapter::change_virtual_capabilities(std::uint32_t set, std::uint32_t clear) {
    constexpr std::uint32_t kHasConnectionManager = 1U << 16;
    if (set & capability::kIsSm || !world_.function(port_, vport_)) return false;
    std::uint16_t& held = world_.hardware(port_).virtualization->functions.at(vport_).capabilities;
    const std::uint16_t before = held;
    if (set & kHasConnectionManager) held |= 1U;
    if (clear & kHasConnectionManager) held &= ~1U;
    added_capabilities_ |= set;
    if (held != before && is_open(world_, port_, vport_)) raise_trap(world_, port_, kVirtualLocalChangeTrap, vport_);
    return true;
}

PortView Adapter::look() const {
    const Node& node = world_.fabric[port_.node];
    PortView view{world_.fabric[port_].info,
                  without_empty_end(world_.pkeys(port_, vport_)),
                  world_.guids(port_),
                  world_.hardware(port_).reregistrations,
                  node.info[IB_NODE_PARTITION_CAP_F],
                  node.guid,
                  node.description};
    if (vport_ == 0) return view;
    const VirtualFunction* running = world_.function(port_, vport_);
    const VirtualFunction function = running ? *running : VirtualFunction{};
    view.info.set(IB_PORT_STATE_F, static_cast<unsigned>(std::min(function.state, state_of(view.info))));
    view.info.set(IB_PORT_LID_F, world_.lid_of(port_, vport_));
    view.info.set(IB_PORT_LMC_F, 0);
    view.info.set(IB_PORT_CAPMASK_F, view.info[IB_PORT_CAPMASK_F] & ~capability::kIsSm);
    view.guids = {function.guid};
    view.reregistrations = function.reregistrations;
    view.partition_cap = function.partition_cap;
    view.node_guid = function.node_guid;
    view.description = function.description;
    return view;
}

void Adapter::report_changes() {
    const PortView before = std::exchange(seen_, look());
    const PortState state = state_of(seen_.info);
    const bool has_new_state = state != state_of(before.info);
    const PortEvents events{
        .down = has_new_state && state <= PortState::init,
        .lid = seen_.info[IB_PORT_LID_F] != before.info[IB_PORT_LID_F],
        .gids = seen_.guids != before.guids ||
                seen_.info.wide(IB_PORT_GID_PREFIX_F) != before.info.wide(IB_PORT_GID_PREFIX_F),
        .pkeys = seen_.pkeys != before.pkeys,
        .active = has_new_state && state == PortState::active,
        .reregister = seen_.reregistrations != before.reregistrations,
    };
    if (events != PortEvents{} || seen_.info.bytes != before.info.bytes) driver_.port_changed(events);
}

void tell_drivers(World& world, NodeId node) {
    if (world.fabric[node].is_switch()) return;
    for (const PortHardware& port : world.devices[node].ports) {
        if (port.adapter) port.adapter->report_changes();
        for (const auto& [index, adapter] : port.virtual_adapters) adapter->report_changes();
    }
}

}  // namespace weft::sim
