#include "topology/builder.hpp"

#include <bit>

#include "base/text.hpp"
#include "topology/power_on.hpp"

namespace weft {
namespace {

constexpr Guid kFirstInventedGuid = 0x0002c91000000010;
constexpr Guid kInventedGuidStep = 0x10;
/// Not 1, so that code which takes a port's GUID for the node's plus its number is found out.
constexpr Guid kPortGuidStep = Guid{1} << 32;

void check(const DeviceSpec& spec) {
    if (spec.description.size() > kLongestDescription)
        fail("the name {} is longer than {} bytes", quote(spec.description), kLongestDescription);
    if (spec.mtu != 0 && (!std::has_single_bit(spec.mtu) || spec.mtu < 256 || spec.mtu > 4096))
        fail("mtu must be 256, 512, 1024, 2048 or 4096, not {}", spec.mtu);
    if (spec.vls != 15 && (!std::has_single_bit(spec.vls) || spec.vls > 8))
        fail("vls must be 1, 2, 4, 8 or 15, not {}", spec.vls);
    if (spec.lft_capacity > kFullLftCapacity) fail("an LFT holds at most {} entries", kFullLftCapacity);
}

}  // namespace

LinkRate rate_named(std::string_view text) {
    const auto rate = LinkRate::parse(text);
    if (!rate)
        fail("unknown rate {}; use 1x, 2x, 4x, 8x or 12x, then SDR, DDR, QDR, FDR10, FDR, EDR, HDR, NDR or XDR",
             quote(text));
    return *rate;
}

NodeId FabricBuilder::add(DeviceSpec spec) {
    check(spec);
    if (specs_.size() == kMostDevices) fail("more devices than the limit of {}", kMostDevices);
    if (spec.guid == 0) {
        spec.guid = kFirstInventedGuid + specs_.size() * kInventedGuidStep;
        while (fabric_.find(spec.guid) != kNoNode) ++spec.guid;
    }
    if (const NodeId other = fabric_.find(spec.guid); other != kNoNode)
        fail("node GUID {:#018x} already belongs to {}", spec.guid, fabric_[other].name());

    const NodeId id = fabric_.add(cold_node_info(spec));
    fabric_[id].description = spec.description;
    rates_.emplace_back();
    grow(id, std::max(spec.ports, 1U));
    specs_.push_back(std::move(spec));
    return id;
}

NodeId FabricBuilder::add_switch(std::string name, unsigned ports) {
    return add({.type = NodeType::switch_node, .description = std::move(name), .ports = ports});
}

NodeId FabricBuilder::add_host(std::string name, unsigned ports) {
    return add({.type = NodeType::adapter, .description = std::move(name), .ports = ports});
}

void FabricBuilder::grow(NodeId node, unsigned ports) {
    Node& device = fabric_[node];
    if (ports > kMostPortsPerDevice)
        fail("{} needs more ports than the limit of {}", device.name(), kMostPortsPerDevice);
    total_ports_ += ports - device.port_count();
    if (total_ports_ > kMostPorts) fail("more ports than the limit of {}", kMostPorts);
    device.ports.resize(ports + 1);
    device.info.set(IB_NODE_NPORTS_F, ports);
    rates_[node].resize(ports + 1, default_rate_);
}

Port& FabricBuilder::claim(PortRef port) {
    const Node& node = fabric_[port.node];
    const bool beyond = port.number > node.port_count();
    if ((beyond && specs_[port.node].ports != 0) || (port.number == 0 && !node.is_switch()))
        fail("{} has no port {}", node.name(), port.number);
    if (beyond) grow(port.node, port.number);
    return fabric_[port];
}

void FabricBuilder::connect(PortRef a, PortRef b, std::optional<LinkRate> rate) {
    if (a == b) fail("{} is cabled to itself", fabric_.name(a));
    for (const PortRef end : {a, b}) {
        if (end.number == 0) fail("{} takes no cable", fabric_.name(end));
        if (const PortRef peer = claim(end).peer)
            fail("{} is already cabled to {}", fabric_.name(end), fabric_.name(peer));
        rates_[end.node][end.number] = rate.value_or(default_rate_);
    }
    fabric_.link(a, b);
}

void FabricBuilder::connect(NodeId a, NodeId b, std::optional<LinkRate> rate) {
    const PortRef first = free_port(a);
    connect(first, free_port(b, a == b ? first.number : 0), rate);
}

PortRef FabricBuilder::free_port(NodeId node, unsigned after) const {
    const Node& device = fabric_[node];
    unsigned number = after + 1;
    while (number <= device.port_count() && device.ports[number].peer) ++number;
    if (number > kMostPortsPerDevice)
        fail("{} needs more ports than the limit of {}", device.name(), kMostPortsPerDevice);
    if (number > device.port_count() && specs_[node].ports != 0) fail("{} has no free port", device.name());
    return {node, static_cast<std::uint8_t>(number)};
}

PortRef FabricBuilder::first_end_port(NodeId node) const {
    if (fabric_[node].is_switch()) return {node, 0};
    const std::vector<PortRef> cabled = fabric_.linked_ports(node);
    return cabled.empty() ? PortRef{node, 1} : cabled.front();
}

void FabricBuilder::set_port_guid(PortRef end_port, Guid guid) {
    Port& port = claim(end_port);
    if (port.guid == guid) return;
    if (port.guid != 0) fail("{} has two GUIDs, {:#018x} and {:#018x}", fabric_.name(end_port), port.guid, guid);
    if (!port_guids_.insert(guid).second)
        fail("GUID {:#018x} of {} already belongs to another port", guid, fabric_.name(end_port));
    port.guid = guid;
}

void FabricBuilder::suggest_port_guid(PortRef end_port, Guid guid) {
    Port& port = claim(end_port);
    if (port.guid == 0 && port_guids_.insert(guid).second) port.guid = guid;
}

void FabricBuilder::set_lid(PortRef end_port, Lid lid, unsigned lmc) {
    if (lmc > 7) fail("lmc must be 0 to 7, not {}", lmc);
    Attribute& info = claim(end_port).info;
    info.set(IB_PORT_LID_F, lid);
    info.set(IB_PORT_LMC_F, lmc);
}

void FabricBuilder::set_local(PortRef end_port) {
    claim(end_port);
    fabric_.local = fabric_.end_port_of(end_port);
}

PortRef FabricBuilder::default_local() const {
    for (NodeId id = 0; id < fabric_.nodes.size(); ++id) {
        if (fabric_[id].type != NodeType::adapter) continue;
        const PortRef port = first_end_port(id);
        if (fabric_[port].peer && !fabric_.is_aggregation_node(port)) return port;
    }
    const auto first_switch = std::ranges::find_if(fabric_.nodes, &Node::is_switch);
    return first_end_port(first_switch == fabric_.nodes.end() ? 0 : first_switch - fabric_.nodes.begin());
}

void FabricBuilder::invent_port_guids(NodeId node) {
    Node& device = fabric_[node];
    const unsigned first = device.is_switch() ? 0 : 1;
    const unsigned last = device.is_switch() ? 0 : device.port_count();
    for (unsigned number = first; number <= last; ++number) {
        if (device.ports[number].guid != 0) continue;
        Guid guid = device.guid + number * kPortGuidStep;
        while (guid == 0 || !port_guids_.insert(guid).second) ++guid;
        device.ports[number].guid = guid;
    }
}

Fabric FabricBuilder::finish() {
    if (fabric_.nodes.empty()) fail("there are no devices");
    if (!fabric_.local) fabric_.local = default_local();
    for (NodeId id = 0; id < fabric_.nodes.size(); ++id) {
        invent_port_guids(id);
        const PortRef seen_from = id == fabric_.local.node ? fabric_.local : first_end_port(id);
        fabric_[id].info.set(IB_NODE_LOCAL_PORT_F, seen_from.number);
        fabric_[id].info.set_wide(IB_NODE_PORT_GUID_F, fabric_[seen_from].guid);
        power_on(fabric_[id], specs_[id], rates_[id]);
    }
    return std::move(fabric_);
}

}  // namespace weft
