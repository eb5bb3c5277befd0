#include "sim/network.hpp"

#include "model/running.hpp"
#include "sim/adaptive.hpp"
#include "sim/counter_agent.hpp"
#include "sim/links.hpp"
#include "sim/power.hpp"
#include "sim/traffic.hpp"
#include "sim/traps.hpp"
#include "sim/virtual_ports.hpp"

namespace weft::sim {

Network::Network(Fabric hardware, Scheduler& scheduler, std::uint64_t seed)
    : world_(std::make_unique<World>(std::move(hardware), scheduler, seed)) {
    start_fabric(*world_);
}

Network::~Network() = default;

const Fabric& Network::fabric() const { return world_->fabric; }

std::uint8_t Network::forward(NodeId node, Lid lid) const { return world_->forward(node, lid); }

Bytes Network::choices(NodeId node, Lid lid) const { return sim::choices(*world_, node, lid); }

std::uint16_t Network::spread_sls(NodeId node, Lid lid) const { return sim::spread_sls(*world_, node, lid); }

const AdaptiveTables& Network::adaptive_tables(NodeId node) const { return world_->devices.at(node).adaptive; }

std::uint16_t Network::reordered_sls(PortRef port) const { return world_->memory(port).reordered_sls; }

bool Network::is_virtualized(PortRef port) const {
    const std::optional<VirtualHardware>& hardware = world_->hardware(port).virtualization;
    return hardware && hardware->is_enabled;
}

const VirtualFunctions& Network::virtual_ports(PortRef port) const { return world_->functions(port); }

PortState Network::virtual_state(PortRef port, std::uint16_t vport) const {
    if (vport == 0 && is_virtualized(port)) return world_->hardware(port).virtualization->own_state;
    const VirtualFunction* function = world_->function(port, vport);
    return function ? function->state : PortState::down;
}

Lid Network::virtual_lid(PortRef port, std::uint16_t vport) const { return world_->lid_of(port, vport); }

unsigned Network::vl(NodeId node, std::uint8_t in, std::uint8_t out, unsigned sl) const {
    return world_->vl(node, in, out, sl);
}

Attribute Network::vl_arbitration(PortRef port, unsigned block) const {
    const auto& blocks = world_->memory(port).vl_arbitration;
    return blocks.contains(block) ? blocks.at(block) : Attribute{};
}

const std::vector<std::uint16_t>& Network::pkeys(PortRef port) const { return world_->memory(port).pkeys; }

std::vector<Guid> Network::guids(PortRef port) const { return world_->guids(port); }

GidBytes Network::gid(PortRef port, std::uint16_t vport) const { return world_->gid(port, 0, vport); }

bool Network::forwards_multicast(PortRef out, Lid mlid) const { return is_in_group(*world_, out, mlid); }

std::set<Lid> Network::mlids() const { return mlids_in_use(*world_); }

std::optional<std::vector<PortRef>> Network::multicast_receivers(PortRef source, Lid mlid) const {
    return sim::multicast_receivers(*world_, source, mlid);
}

const DeviceCounters& Network::counters(NodeId node) const { return world_->devices.at(node).counters; }

DeviceCounters Network::total_counters() const {
    DeviceCounters total;
    for (const Device& device : world_->devices) {
        for (const auto counter :
             {&DeviceCounters::gets, &DeviceCounters::sets, &DeviceCounters::lft_sets, &DeviceCounters::adaptive_sets,
              &DeviceCounters::vendor_gets, &DeviceCounters::vendor_sets, &DeviceCounters::rejections,
              &DeviceCounters::vl15_drops, &DeviceCounters::traps_sent, &DeviceCounters::traps_repressed})
            total.*counter += device.counters.*counter;
    }
    return total;
}

unsigned Network::reregistrations(PortRef port) const { return world_->hardware(port).reregistrations; }

Lid Network::sm_lid_of_host(PortRef port) const {
    return world_->memory(port).stale_sm_lid.value_or(world_->fabric[port].info[IB_PORT_SMLID_F]);
}

std::size_t Network::unrepressed_traps() const {
    std::size_t count = 0;
    for (const Device& device : world_->devices) count += device.traps.size();
    return count;
}

bool Network::training() const { return !world_->training.empty(); }

bool Network::is_powered(NodeId node) const { return world_->devices.at(node).powered; }

bool Network::is_adaptive(NodeId node) const { return world_->devices.at(node).adaptive.is_on(); }

bool Network::fdr10_enabled(PortRef port) const { return world_->hardware(port).offers_fdr10(); }

Behaviour& Network::behaviour(NodeId node) { return world_->devices.at(node).behaviour; }

Conditions& Network::conditions() { return world_->conditions; }

void Network::use_profile(const Profile& profile) {
    world_->profile = profile;
    for (Device& device : world_->devices) device.behaviour.service_time = profile.service_time;
}

const Profile& Network::profile() const { return world_->profile; }

void Network::on_set(SetHook hook) { world_->on_set = std::move(hook); }

void Network::watch(SmpWatcher watcher) { world_->watchers.push_back(std::move(watcher)); }

void Network::on_reregister(PortHook hook) { world_->on_reregister = std::move(hook); }

void Network::filter(Filter filter) { world_->filter = std::move(filter); }

void Network::set_error_rate(PortRef port, double per_second) {
    advance_counters(*world_, port);
    world_->hardware(port).errors_per_second = per_second;
}

std::uint16_t Network::add_virtual_port(PortRef port, VirtualFunction function, std::uint16_t index) {
    return sim::add_virtual_port(*world_, port, std::move(function), index);
}

VirtualFunction Network::remove_virtual_port(PortRef port, std::uint16_t index) {
    return sim::remove_virtual_port(*world_, port, index);
}

void Network::rename_virtual_port(PortRef port, std::uint16_t index, std::string description) {
    sim::rename_virtual_port(*world_, port, index, std::move(description));
}

void Network::run_as_found() {
    make_running(world_->fabric);
    for (const NodeId node : world_->fabric.node_ids())
        for (unsigned number = 0; number <= world_->fabric[node].port_count(); ++number)
            if (const PKeyTable& captured = world_->fabric[node].ports[number].pkeys)
                set_pkeys({node, static_cast<std::uint8_t>(number)}, *captured);
    for (const PortRef port : world_->fabric.end_ports()) run_virtual_ports(*world_, port);
}

void Network::cut(PortRef port) {
    for (const PortRef end : {port, world_->fabric[port].peer})
        if (end) set_error_rate(end, 0);
    if (!world_->fabric[port].peer) return;
    drop_link(*world_, port);
    world_->fabric.unlink(port);
}

void Network::plug(PortRef a, PortRef b) {
    cut(a);
    cut(b);
    world_->fabric.link(a, b);
    train_link(*world_, a);
}

void Network::power_off(NodeId node) { sim::power_off(*world_, node); }

void Network::power_on(NodeId node) { sim::power_on(*world_, node); }

void Network::reboot(NodeId node) {
    power_off(node);
    power_on(node);
}

void Network::raise_trap(PortRef port, unsigned number) { sim::raise_trap(*world_, port, number); }

void Network::scramble(const Leftovers& leftovers) { sim::scramble(*world_, leftovers); }

std::size_t Network::start_traffic(const PathSl& sl_of) {
    world_->stalled = stalled_lanes(*world_, sl_of);
    return world_->stalled.size();
}

void Network::stop_traffic() { world_->stalled.clear(); }

Fabric& Network::mutable_fabric() { return world_->fabric; }

void Network::set_forward(NodeId node, Lid lid, std::uint8_t port) { world_->writable_lft(node, lid + 1)[lid] = port; }

void Network::set_vl(NodeId node, std::uint8_t in, std::uint8_t out, unsigned sl, unsigned vl) {
    vl_of_sl(sl % 16).write(world_->writable_lane_map(node, in, out), vl);
}

void Network::set_pkeys(PortRef port, std::vector<std::uint16_t> pkeys) {
    world_->memory(port).pkeys = std::move(pkeys);
}

void Network::enable_adaptive_routing(NodeId node) { leave_as_nvidia_does(*world_, node); }

AdaptiveTables& Network::mutable_adaptive_tables(NodeId node) { return world_->devices.at(node).adaptive; }

void Network::join_planes(NodeId adapter) {
    constexpr std::uint32_t kHierarchyInfo = 1U << 31;
    world_->devices.at(adapter).has_planes = true;
    for (const PortRef plane : world_->ports_of(adapter)) {
        Port& port = world_->fabric[plane];
        port.guid = world_->fabric[adapter].ports[1].guid;
        port.info.set(IB_PORT_CAPMASK_F, port.info[IB_PORT_CAPMASK_F] | kHierarchyInfo);
    }
}

void Network::disable_fdr10(PortRef port) {
    world_->memory(port).fdr10_disabled = true;
    for (const PortRef end : {port, world_->fabric[port].peer})
        if (end) world_->fabric[end].fdr10 = false;
}

}  // namespace weft::sim
