#include "sim/world.hpp"

#include "sim/adaptive.hpp"

namespace weft::sim {
namespace {

std::size_t lane_map_index(const Node& node, std::uint8_t in, std::uint8_t out) {
    return (node.is_switch() ? in * node.ports.size() : 0) + out;
}

}  // namespace

World::World(Fabric hardware, Scheduler& scheduler, std::uint64_t seed)
    : fabric(std::move(hardware)), devices(fabric.nodes.size()), events(scheduler), random(seed), spray(seed) {
    for (NodeId id = 0; id < devices.size(); ++id) devices[id].ports.resize(fabric[id].ports.size());
}

std::vector<PortRef> World::ports_of(NodeId node) const {
    std::vector<PortRef> ports;
    for (unsigned number = fabric[node].is_switch() ? 0 : 1; number <= fabric[node].port_count(); ++number)
        ports.push_back({node, static_cast<std::uint8_t>(number)});
    return ports;
}

bool World::is_base_port_0(PortRef port) const {
    return port.number == 0 && !fabric[port.node].switch_info[IB_SW_ENHANCED_PORT0_F];
}

bool World::is_physical_lid(PortRef end_port, Lid lid) const {
    const Port& port = fabric[end_port];
    return lid != 0 && lid <= kMaxUnicastLid && (lid ^ port.lid()) < port.lid_count();
}

bool World::answers_to(PortRef end_port, Lid lid) const {
    return is_physical_lid(end_port, lid) || std::ranges::any_of(functions(end_port), [lid](const auto& entry) {
               return lid != 0 && entry.second.lid == lid && entry.second.state == PortState::active;
           });
}

std::vector<Guid> World::guids(PortRef end_port) const {
    std::vector<Guid> table = memory(end_port).guids;
    table.resize(std::max(1U, fabric[end_port].info[IB_PORT_GUID_CAP_F]));
    table[0] = fabric[end_port].guid;
    return table;
}

GidBytes World::gid(PortRef port, unsigned slot, std::uint16_t vport) const {
    const PortRef end_port = fabric.end_port_of(port);
    std::vector<Guid> table;
    if (vport == 0) table = guids(end_port);
    if (const VirtualFunction* own = function(end_port, vport)) table = {own->guid};
    GidBytes gid{};
    if (slot >= table.size() || table[slot] == 0) return gid;
    BitField{0, 64}.write(gid, fabric[end_port].info.wide(IB_PORT_GID_PREFIX_F));
    BitField{64, 64}.write(gid, table[slot]);
    return gid;
}

const VirtualFunctions& World::functions(PortRef port) const {
    static const VirtualFunctions none;
    const std::optional<VirtualHardware>& virtualization = hardware(port).virtualization;
    return virtualization ? virtualization->functions : none;
}

const VirtualFunction* World::function(PortRef port, std::uint16_t vport) const {
    const VirtualFunctions& all = functions(port);
    const auto found = all.find(vport);
    return found == all.end() ? nullptr : &found->second;
}

Lid World::lid_of(PortRef port, std::uint16_t vport) const {
    const VirtualFunction* own = function(port, vport);
    if (!own) return vport == 0 ? fabric[port].lid() : 0;
    if (own->needs_lid) return own->lid;
    const VirtualFunction* lender = function(port, own->lid_index);
    return lender && lender->needs_lid ? lender->lid : fabric[port].lid();
}

const std::vector<std::uint16_t>& World::pkeys(PortRef port, std::uint16_t vport) const {
    static const std::vector<std::uint16_t> none;
    if (vport == 0) return memory(port).pkeys;
    const VirtualFunction* own = function(port, vport);
    return own ? own->pkeys : none;
}

std::uint8_t World::forward(NodeId node, Lid lid) const {
    const unsigned top = fabric[node].switch_info[IB_SW_LINEAR_FDB_TOP_F];
    if (lid > top || top > kMaxUnicastLid) return kNoPort;
    if (devices[node].adaptive.is_on()) return adaptive_entry(devices[node], lid).port;
    const LftRow& table = fabric[node].lft;
    return table && lid < table->size() ? (*table)[lid] : kNoPort;
}

Bytes& World::writable_lft(NodeId node, std::size_t least_size) {
    std::shared_ptr<Bytes>& own = devices[node].lft;
    LftRow& shown = fabric[node].lft;
    if (!own || own != shown || own.use_count() > 2) {
        own = shown ? std::make_shared<Bytes>(*shown) : std::make_shared<Bytes>();
        shown = own;
    }
    if (own->size() < least_size) own->resize(least_size, kNoPort);
    return *own;
}

LaneMap World::lane_map(NodeId node, std::uint8_t in, std::uint8_t out) const {
    const std::vector<LaneMap>& maps = devices[node].lane_maps;
    return maps.empty() ? LaneMap{} : maps.at(lane_map_index(fabric[node], in, out));
}

LaneMap& World::writable_lane_map(NodeId node, std::uint8_t in, std::uint8_t out) {
    const unsigned last = fabric[node].port_count();
    std::vector<LaneMap>& maps = devices[node].lane_maps;
    maps.resize(lane_map_index(fabric[node], last, last) + 1);
    return maps.at(lane_map_index(fabric[node], in, out));
}

unsigned World::vl(NodeId node, std::uint8_t in, std::uint8_t out, unsigned sl) const {
    return vl_of_sl(sl % 16).read(lane_map(node, in, out));
}

void count_violation(Attribute& port_info, MAD_FIELDS counter) {
    port_info.set(counter, std::min(port_info[counter] + 1, 0xffffU));
}

}  // namespace weft::sim
