#include "plan/port_plan.hpp"

#include <bit>

#include "base/digest.hpp"
#include "plan/m_key_plan.hpp"
#include "plan/qos_plan.hpp"

namespace weft {
namespace {

struct Forced {
    MAD_FIELDS enabled;
    MAD_FIELDS supported;
    /// Is written to enable all that is supported.
    unsigned everything;
};
constexpr Forced kForcedWidth{IB_PORT_LINK_WIDTH_ENABLED_F, IB_PORT_LINK_WIDTH_SUPPORTED_F, 255};
constexpr Forced kForcedSpeed{IB_PORT_LINK_SPEED_ENABLED_F, IB_PORT_LINK_SPEED_SUPPORTED_F, 15};
constexpr Forced kForcedExtendedSpeed{IB_PORT_LINK_SPEED_EXT_ENABLED_F, IB_PORT_LINK_SPEED_EXT_SUPPORTED_F, 31};
/// Is written to disable the extended speeds, which then read 0.
constexpr unsigned kWithoutExtendedSpeeds = 30;

/// A link whose ends had nothing in common would never train again, so such a setting leaves it alone.
void force(Attribute& info, const Attribute& far, const Forced& field, unsigned setting) {
    if (field.enabled == kForcedExtendedSpeed.enabled && setting == kWithoutExtendedSpeeds)
        info.set(field.enabled, 0);
    else if ((setting & info[field.supported] & far[field.supported]) != 0)
        info.set(field.enabled, setting & info[field.supported]);
}

/// Nobody can tell whose key a new cable needs, and trying those of the switches would show them to a host. So a switch
/// with a link to an unknown device says who it is, and two such switches find each other.
unsigned protection_level(const Fabric& fabric, PortRef end_port, const Settings& settings) {
    const unsigned level = protection_level_of(settings);
    if (!settings.m_key_per_port || level < 2 || end_port.number != 0) return level;
    for (unsigned number = 1; number <= fabric[end_port.node].port_count(); ++number) {
        const Port& port = fabric[end_port.node].ports[number];
        if (!port.peer && port.state() > PortState::down) return 1;
    }
    return level;
}

}  // namespace

PortPlan::PortPlan(const Fabric& fabric, const Plan& plan) : fabric_(fabric), plan_(plan), settings_(*plan.settings) {
    const Settings& s = settings_;
    Digest digest;
    for (const unsigned value :
         {s.m_key_protection_level, s.m_key_lease_period, s.max_op_vls, s.subnet_timeout, s.head_of_queue_lifetime,
          s.leaf_head_of_queue_lifetime, s.vl_stall_count, s.leaf_vl_stall_count, s.local_phy_errors_threshold,
          s.overrun_errors_threshold, s.force_link_speed, s.force_link_speed_ext, s.force_link_width, s.fdr10,
          unsigned{programs_qos(plan)}, unsigned{s.m_key_per_port}})
        digest.add(value);
    for (const QosSettings* group : {&s.qos_all, &s.qos_ca, &s.qos_swe, &s.qos_sw0, &s.qos_rtr})
        digest.add(s.qos && group->high_limit ? *group->high_limit + 1U : 0U);
    settings_fingerprint_ = digest.add(s.subnet_prefix).add(s.m_key).value() | 1;
}

std::uint64_t PortPlan::fingerprint(PortRef port) const {
    const Written& written = fabric_[port].written;
    if (!fabric_.is_end_port(port))
        return settings_fingerprint_ ^ (written.filters_in ? 2U : 0U) ^ (written.filters_out ? 4U : 0U);
    const LidRange range = plan_.lids.at(fabric_[port].guid);
    const std::uint64_t address = std::uint64_t{range.first} << 40 | std::uint64_t{range.count} << 24 |
                                  std::uint64_t{plan_.sm_lid} << 8 | protection_level(fabric_, port, settings_) << 5 |
                                  sl_to_manager(port) << 1;
    return settings_fingerprint_ ^ address;
}

Attribute PortPlan::wanted(PortRef port) const {
    Attribute info = fabric_[port].info;
    if (fabric_.is_end_port(port)) set_address(port, info);
    if (fabric_[port].peer) {
        set_link(port, info);
    } else if (fabric_[port.node].switch_info[IB_SW_ENHANCED_PORT0_F] && state_of(info) == PortState::init) {
        info.set(IB_PORT_NEIGHBOR_MTU_F, info[IB_PORT_MTU_CAP_F]);
        info.set(IB_PORT_OPER_VLS_F, std::min(info[IB_PORT_VL_CAP_F], settings_.max_op_vls));
    }
    if (programs_qos(plan_) && has_qos_tables(fabric_, port))
        info.set(IB_PORT_VL_HIGH_LIMIT_F, qos_settings_for(fabric_, port, settings_).high_limit.value_or(0));
    return info;
}

void PortPlan::set_address(PortRef port, Attribute& info) const {
    const LidRange range = plan_.lids.at(fabric_[port].guid);
    info.set(IB_PORT_LID_F, range.first);
    info.set(IB_PORT_LMC_F, std::countr_zero(range.count));
    info.set_wide(IB_PORT_GID_PREFIX_F, settings_.subnet_prefix);
    info.set(IB_PORT_SMLID_F, plan_.sm_lid);
    info.set(IB_PORT_SMSL_F, sl_to_manager(port));
    info.set(IB_PORT_SUBN_TIMEOUT_F, settings_.subnet_timeout);
    info.set_wide(IB_PORT_MKEY_F, seed_of(settings_).key_for(fabric_[port].guid));
    info.set(IB_PORT_MKEY_PROT_BITS_F, protection_level(fabric_, port, settings_));
    info.set(IB_PORT_MKEY_LEASE_F, settings_.m_key_lease_period);
}

void PortPlan::set_link(PortRef port, Attribute& info) const {
    const PortRef peer = fabric_[port].peer;
    const Attribute& far = fabric_[peer].info;
    info.set(IB_PORT_NEIGHBOR_MTU_F, std::clamp(std::min(info[IB_PORT_MTU_CAP_F], far[IB_PORT_MTU_CAP_F]), 1U, 5U));
    info.set(IB_PORT_OPER_VLS_F,
             std::max(1U, std::min({info[IB_PORT_VL_CAP_F], far[IB_PORT_VL_CAP_F], settings_.max_op_vls})));
    info.set(IB_PORT_LOCAL_PHYS_ERR_F, settings_.local_phy_errors_threshold);
    info.set(IB_PORT_OVERRUN_ERR_F, settings_.overrun_errors_threshold);
    force(info, far, kForcedWidth, settings_.force_link_width);
    force(info, far, kForcedSpeed, settings_.force_link_speed);
    if (fabric_.can(port, capability::kExtendedSpeeds) && fabric_.can(peer, capability::kExtendedSpeeds))
        force(info, far, kForcedExtendedSpeed, settings_.force_link_speed_ext);
    const Node& node = fabric_[port.node];
    if (node.type == NodeType::adapter) return;
    const bool is_trunk = fabric_.is_trunk(port);
    info.set(IB_PORT_HOQ_LIFE_F, is_trunk ? settings_.head_of_queue_lifetime : settings_.leaf_head_of_queue_lifetime);
    if (!node.is_switch()) return;
    info.set(IB_PORT_VL_STALL_COUNT_F, is_trunk ? settings_.vl_stall_count : settings_.leaf_vl_stall_count);
    info.set(IB_PORT_PART_EN_INB_F, fabric_[port].written.filters_in);
    info.set(IB_PORT_PART_EN_OUTB_F, fabric_[port].written.filters_out);
}

unsigned PortPlan::sl_to_manager(PortRef port) const {
    if (plan_.tables->path_sls.empty()) return settings_.sm_sl;
    const PortRef on_switch = port.number == 0 ? port : fabric_[port].peer;
    const std::uint32_t number = on_switch ? plan_.number_of(fabric_[on_switch.node]) : WEFT_NONE;
    if (number == WEFT_NONE || plan_.sm_lid >= plan_.tables->network->lid_limit) return settings_.sm_sl;
    return plan_.tables->path_sl(number, plan_.sm_lid);
}

void ask_for_enabled_rates(Attribute& for_set, const Attribute& held, const Attribute& wanted) {
    for (const auto& [enabled, supported, everything] : {kForcedWidth, kForcedSpeed, kForcedExtendedSpeed}) {
        const unsigned value = wanted[enabled];
        if (value != held[enabled])
            for_set.set(enabled, value == 0 ? kWithoutExtendedSpeeds : value == wanted[supported] ? everything : value);
    }
}

bool takes_reregister(const Fabric& fabric, PortRef port) {
    const bool is_base_port_0 = port.number == 0 && !fabric[port.node].switch_info[IB_SW_ENHANCED_PORT0_F];
    return fabric.is_end_port(port) && !is_base_port_0 && fabric.can(port, capability::kClientReregister);
}

bool can_reregister(const Fabric& fabric, PortRef port) {
    return takes_reregister(fabric, port) && fabric[port].state() == PortState::active;
}

Attribute port_info_for_set(Attribute info, PortState new_state) {
    set_state(info, new_state);
    for (const auto field : {IB_PORT_PHYS_STATE_F, IB_PORT_LINK_WIDTH_ENABLED_F, IB_PORT_LINK_SPEED_ENABLED_F,
                             IB_PORT_LINK_SPEED_EXT_ENABLED_F, IB_PORT_CLIENT_REREG_F})
        info.set(field, 0);
    info.set(IB_PORT_LINK_DOWN_DEF_F, physical::kPolling);
    return info;
}

}  // namespace weft
