#include "sim/attributes.hpp"

namespace weft::sim {
namespace {

bool is_valid_switch_info(const Attribute& held, const Attribute& wanted, const Behaviour& behaviour) {
    const unsigned multicast_top = wanted[IB_SW_MCAST_FDB_TOP_F];
    if (behaviour.rejects_multicast_top && multicast_top != held[IB_SW_MCAST_FDB_TOP_F]) return false;
    const unsigned top = wanted[IB_SW_LINEAR_FDB_TOP_F];
    return !behaviour.checks_table_bounds || (top < held[IB_SW_LINEAR_FDB_CAP_F] && top <= kMaxUnicastLid &&
                                              multicast_top < kFirstMulticastLid + held[IB_SW_MCAST_FDB_CAP_F]);
}

}  // namespace

Outcome access_node_info(World& world, const Access& access) {
    if (access.written) return {status::kUnsupported};
    Attribute info = world.fabric[access.entry.node].info;
    info.set_wide(IB_NODE_PORT_GUID_F, world.fabric[world.fabric.end_port_of(access.entry)].guid);
    info.set(IB_NODE_LOCAL_PORT_F, access.entry.number);
    return {status::kOk, info};
}

Outcome access_node_description(World& world, const Access& access) {
    if (access.written) return {status::kUnsupported};
    const std::string& text = world.fabric[access.entry.node].description;
    Attribute data;
    std::copy_n(text.begin(), std::min(text.size(), data.bytes.size()), data.bytes.begin());
    return {status::kOk, data};
}

Outcome access_switch_info(World& world, const Access& access) {
    Node& node = world.fabric[access.entry.node];
    if (!node.is_switch()) return {status::kUnsupported};
    Attribute& held = node.switch_info;
    if (const Attribute* wanted = access.written) {
        if (!is_valid_switch_info(held, *wanted, world.behaviour(access.entry))) return {status::kInvalidValue, held};
        for (const auto field : {IB_SW_LINEAR_FDB_TOP_F, IB_SW_MCAST_FDB_TOP_F, IB_SW_LIFE_TIME_F, IB_SW_DEF_PORT_F,
                                 IB_SW_DEF_MCAST_PRIM_F, IB_SW_DEF_MCAST_NOT_PRIM_F})
            held.set(field, (*wanted)[field]);
        if ((*wanted)[IB_SW_STATE_CHANGE_F]) held.set(IB_SW_STATE_CHANGE_F, 0);
    }
    return {status::kOk, held};
}

}  // namespace weft::sim
