#include "sim/world.hpp"

namespace weft::sim {
namespace {

std::size_t lane_map_index(const Node& node, std::uint8_t in, std::uint8_t out) {
    return (node.is_switch() ? in * node.ports.size() : 0) + out;
}

}  // namespace

World::World(Fabric hardware, Scheduler& scheduler, std::uint64_t seed)
    : fabric(std::move(hardware)), devices(fabric.nodes.size()), events(scheduler), random(seed) {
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

bool World::answers_to(PortRef end_port, Lid lid) const {
    const Port& port = fabric[end_port];
    return lid != 0 && lid <= kMaxUnicastLid && (lid ^ port.lid()) < port.lid_count();
}

std::vector<Guid> World::guids(PortRef end_port) const {
    std::vector<Guid> table = memory(end_port).guids;
    table.resize(std::max(1U, fabric[end_port].info[IB_PORT_GUID_CAP_F]));
    table[0] = fabric[end_port].guid;
    return table;
}

GidBytes World::gid(PortRef port, unsigned slot) const {
    const PortRef end_port = fabric.end_port_of(port);
    const std::vector<Guid> table = guids(end_port);
    GidBytes gid{};
    if (slot >= table.size() || table[slot] == 0) return gid;
    BitField{0, 64}.write(gid, fabric[end_port].info.wide(IB_PORT_GID_PREFIX_F));
    BitField{64, 64}.write(gid, table[slot]);
    return gid;
}

std::uint8_t World::forward(NodeId node, Lid lid) const {
    const std::optional<LftRow>& adaptive = devices[node].adaptive_lft;
    const LftRow& table = adaptive ? *adaptive : fabric[node].lft;
    const unsigned top = fabric[node].switch_info[IB_SW_LINEAR_FDB_TOP_F];
    const bool listed = table && lid < table->size() && lid <= top && top <= kMaxUnicastLid;
    return listed ? (*table)[lid] : kNoPort;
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
