#include "sim/power.hpp"

namespace weft::sim {
namespace {

void scramble_end_port(World& world, PortRef port, const Leftovers& leftovers, unsigned top_lid) {
    Attribute& info = world.fabric[port].info;
    if (leftovers.lids) {
        const bool is_invalid = world.happens(0.1);
        info.set(IB_PORT_LID_F, is_invalid ? world.below(2) * kPermissiveLid : 1 + world.below(top_lid));
        info.set(IB_PORT_LMC_F, 0);
        info.set(IB_PORT_SMLID_F, 1 + world.below(top_lid));
    }
    if (leftovers.pkeys && world.happens(0.5)) {
        const std::uint16_t old_key = kFullMember | (1 + world.below(100));
        const std::uint16_t first = world.happens(0.5) ? kDefaultPKey & ~kFullMember : 0;
        world.memory(port).pkeys = {first, old_key};
    }
    if (leftovers.m_key) {
        info.set_wide(IB_PORT_MKEY_F, leftovers.m_key);
        info.set(IB_PORT_MKEY_PROT_BITS_F, 2);
    }
}

void scramble_forwarding(World& world, NodeId id, unsigned top_lid) {
    Node& node = world.fabric[id];
    const unsigned size = std::min(top_lid + 1 + kLidsPerBlock, node.switch_info[IB_SW_LINEAR_FDB_CAP_F]);
    if (size == 0) return;
    for (std::uint8_t& port : world.writable_lft(id, size)) port = world.below(node.ports.size());
    node.switch_info.set(IB_SW_LINEAR_FDB_TOP_F, size - 1);
}

void scramble_lanes(World& world, NodeId id) {
    world.writable_lane_map(id, 0, 0);
    for (LaneMap& map : world.devices[id].lane_maps) {
        BitField{0, 64}.write(map, world.random());
        vl_of_sl(0).write(map, 0);
    }
}

}  // namespace

void scramble(World& world, const Leftovers& leftovers) {
    // As many LIDs as ports, drawn with repetition: about a third of the ports clash.
    const std::vector<PortRef> end_ports = world.fabric.end_ports();
    const unsigned top_lid = std::min<std::size_t>(end_ports.size(), kMaxUnicastLid);
    for (const PortRef port : end_ports) scramble_end_port(world, port, leftovers, top_lid);
    for (NodeId id = 0; id < world.devices.size(); ++id) {
        if (leftovers.forwarding && world.fabric[id].is_switch()) scramble_forwarding(world, id, top_lid);
        if (leftovers.sl2vl) scramble_lanes(world, id);
    }
}

}  // namespace weft::sim
