#include "topology/power_on.hpp"

#include <bit>

#include "mad/gid.hpp"

namespace weft {
namespace {

constexpr unsigned kArbitrationEntries = 8;
constexpr unsigned kSwitchPKeys = 8;
constexpr unsigned kAdapterPKeys = 128;
constexpr unsigned kAdapterGuids = 32;
constexpr unsigned kEnforcedPKeys = 32;
constexpr unsigned kMulticastLids = 16383;
/// 4.096 us * 2^16, about a quarter of a second.
constexpr unsigned kResponseTime = 16;

unsigned mtu_code(unsigned bytes) { return std::countr_zero(bytes / 128); }
unsigned vl_code(unsigned count) { return count == 15 ? 5 : std::bit_width(count); }

/// Stands in for the generation of a device, which decides what its ports without a cable report.
LinkRate best_rate(const Node& node, std::span<const LinkRate> rates) {
    std::optional<Speed> best;
    for (unsigned number = 1; number <= node.port_count(); ++number)
        if (node.ports[number].peer) best = std::max(best.value_or(Speed::sdr), rates[number].speed);
    return {4, best.value_or(rates[0].speed)};
}

bool has_2x_link(const Node& node, std::span<const LinkRate> rates) {
    for (unsigned number = 1; number <= node.port_count(); ++number)
        if (node.ports[number].peer && rates[number].lanes == 2) return true;
    return false;
}

/// Tools ask for vendor attributes, such as the one that shows FDR10, only where they know the model.
std::uint16_t usual_device_id(const Node& node, Speed speed) {
    if (speed >= Speed::xdr) return node.is_switch() ? 0xd2f4 : 0x1023;
    if (speed >= Speed::ndr) return node.is_switch() ? 0xd2f2 : 0x1021;
    if (speed >= Speed::hdr) return node.is_switch() ? 0xd2f0 : 0x101b;
    if (speed >= Speed::edr) return node.is_switch() ? 0xcb20 : 0x1013;
    if (speed >= Speed::fdr10) return node.is_switch() ? 0xc738 : 0x1003;
    return node.is_switch() ? 0xbd36 : 0x673c;
}

struct Capabilities {
    std::uint32_t mask = capability::kTraps | capability::kSlMapping;
    std::uint32_t mask2 = 0;
};

Capabilities capabilities_of(NodeType type, Speed speed, bool width_2x) {
    Capabilities result;
    if (type == NodeType::adapter) result.mask |= capability::kClientReregister;
    if (type == NodeType::switch_node) result.mask |= capability::kMulticastTop;
    if (speed >= Speed::fdr) result.mask |= capability::kExtendedSpeeds;
    if (speed >= Speed::hdr || width_2x) result.mask2 |= capability::kWidth2x;
    if (speed >= Speed::hdr) result.mask2 |= capability::kHdr;
    if (speed >= Speed::ndr) result.mask2 |= capability::kNdr;
    if (speed >= Speed::xdr) result.mask2 |= capability::kExtendedSpeeds2 | capability::kXdr;
    if (result.mask2 != 0) result.mask |= capability::kMask2;
    return result;
}

void power_on_port(Port& port, const DeviceSpec& spec, LinkRate rate, bool up) {
    Attribute& info = port.info;
    port.known = true;
    port.fdr10 = rate.speed == Speed::fdr10;
    rate.store(info);
    set_state(info, up ? PortState::init : PortState::down);
    info.set(IB_PORT_PHYS_STATE_F, up ? physical::kLinkUp : physical::kPolling);
    info.set(IB_PORT_LINK_DOWN_DEF_F, physical::kPolling);
    const unsigned usual_mtu = rate.speed >= Speed::qdr ? 4096 : 2048;
    info.set(IB_PORT_MTU_CAP_F, mtu_code(spec.mtu != 0 ? spec.mtu : usual_mtu));
    info.set(IB_PORT_NEIGHBOR_MTU_F, mtu_code(256));
    info.set(IB_PORT_VL_CAP_F, vl_code(spec.vls));
    info.set(IB_PORT_OPER_VLS_F, vl_code(1));
    info.set(IB_PORT_VL_ARBITRATION_HIGH_CAP_F, kArbitrationEntries);
    info.set(IB_PORT_VL_ARBITRATION_LOW_CAP_F, kArbitrationEntries);
}

void power_on_end_port(Attribute& info, NodeType type, Capabilities capabilities) {
    info.set(IB_PORT_CAPMASK_F, capabilities.mask);
    info.set(IB_PORT_CAPMASK2_F, capabilities.mask2);
    info.set_wide(IB_PORT_GID_PREFIX_F, kLinkLocalPrefix);
    info.set(IB_PORT_GUID_CAP_F, type == NodeType::adapter ? kAdapterGuids : 1);
    info.set(IB_PORT_RESP_TIME_VAL_F, kResponseTime);
}

Attribute cold_switch_info(const DeviceSpec& spec) {
    Attribute info;
    info.set(IB_SW_LINEAR_FDB_CAP_F, spec.lft_capacity);
    info.set(IB_SW_MCAST_FDB_CAP_F, kMulticastLids);
    info.set(IB_SW_OPT_SLTOVL_MAPPING_F, 1);
    info.set(IB_SW_PARTITION_ENFORCE_CAP_F, kEnforcedPKeys);
    info.set(IB_SW_PARTITION_ENF_INB_F, 1);
    info.set(IB_SW_PARTITION_ENF_OUTB_F, 1);
    info.set(IB_SW_ENHANCED_PORT0_F, spec.enhanced_port0 ? 1 : 0);
    return info;
}

}  // namespace

Attribute cold_node_info(const DeviceSpec& spec) {
    Attribute info;
    info.set(IB_NODE_BASE_VERS_F, 1);
    info.set(IB_NODE_CLASS_VERS_F, 1);
    info.set(IB_NODE_TYPE_F, static_cast<unsigned>(spec.type));
    info.set_wide(IB_NODE_GUID_F, spec.guid);
    info.set_wide(IB_NODE_SYSTEM_GUID_F, spec.system_guid != 0 ? spec.system_guid : spec.guid);
    info.set(IB_NODE_PARTITION_CAP_F, spec.type == NodeType::switch_node ? kSwitchPKeys : kAdapterPKeys);
    info.set(IB_NODE_VENDORID_F, spec.vendor);
    return info;
}

void power_on(Node& node, const DeviceSpec& spec, std::span<const LinkRate> rates) {
    const LinkRate best = best_rate(node, rates);
    node.info.set(IB_NODE_DEVID_F, spec.device_id != 0 ? spec.device_id : usual_device_id(node, best.speed));
    const Capabilities capabilities = capabilities_of(node.type, best.speed, has_2x_link(node, rates));
    for (unsigned number = node.is_switch() ? 0 : 1; number <= node.port_count(); ++number) {
        Port& port = node.ports[number];
        power_on_port(port, spec, port.peer ? rates[number] : best, port.peer || number == 0);
        port.info.set(IB_PORT_LOCAL_PORT_F, number);
        if (number == 0 || !node.is_switch()) power_on_end_port(port.info, node.type, capabilities);
    }
    if (!node.is_switch()) return;
    node.switch_info = cold_switch_info(spec);
    // A base port 0 has no link state for a manager to advance.
    if (!spec.enhanced_port0) set_state(node.ports[0].info, PortState::active);
}

}  // namespace weft
