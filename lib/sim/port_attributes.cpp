// PortInfo. A Set is checked whole, and then either applied or refused.
#include "sim/attributes.hpp"

namespace weft::sim {
namespace {

constexpr unsigned kSleep = 1;
constexpr unsigned kNoExtendedSpeeds = 30;
constexpr unsigned kFdr10 = 1;
constexpr unsigned kAllSpeeds2 = 7;
/// In CapabilityMask2.
constexpr unsigned kHasVirtualization = 0x0004;
/// In ExtendedPortInfo.
constexpr BitField kOutOfOrderSlMask = bytes_at(54, 2);
constexpr unsigned kSharpEnabled = 0x40;
/// Bull sold Mellanox's chips under its own ID.
constexpr std::array<std::uint32_t, 2> kFdr10Makers{kMellanoxVendor, 0x119f};

struct EnabledField {
    MAD_FIELDS enabled;
    MAD_FIELDS supported;
    /// The value that asks for all that is supported.
    unsigned everything;
};
constexpr EnabledField kWidths{IB_PORT_LINK_WIDTH_ENABLED_F, IB_PORT_LINK_WIDTH_SUPPORTED_F, 255};
constexpr EnabledField kSpeeds{IB_PORT_LINK_SPEED_ENABLED_F, IB_PORT_LINK_SPEED_SUPPORTED_F, 15};
constexpr EnabledField kExtendedSpeeds{IB_PORT_LINK_SPEED_EXT_ENABLED_F, IB_PORT_LINK_SPEED_EXT_SUPPORTED_F, 31};

PortRef named_port(const World& world, const Access& access) {
    const Node& node = world.fabric[access.entry.node];
    const std::uint32_t number = access.modifier & ~kExtendedSpeedsModifier;
    if (number > node.port_count()) return {};
    if (number == 0 && !node.is_switch()) return access.entry;
    return {access.entry.node, static_cast<std::uint8_t>(number)};
}

bool hides_extended_speed(const World& world, const Access& access) {
    return world.behaviour(access.entry).hides_extended_speed && !(access.modifier & kExtendedSpeedsModifier);
}

bool is_unicast(unsigned lid) { return lid != 0 && lid <= kMaxUnicastLid; }

bool takes_link_down(const Attribute& wanted) {
    return state_of(wanted) == PortState::down || wanted[IB_PORT_PHYS_STATE_F] != 0;
}

void copy_fields(Attribute& to, const Attribute& from, std::initializer_list<MAD_FIELDS> fields) {
    for (const MAD_FIELDS field : fields) to.set(field, from[field]);
}

void copy_unless_zero(Attribute& to, const Attribute& from, std::initializer_list<MAD_FIELDS> fields) {
    for (const MAD_FIELDS field : fields)
        if (from[field]) to.set(field, from[field]);
}

void enable(Attribute& next, const Attribute& wanted, const EnabledField& field) {
    const unsigned value = wanted[field.enabled];
    if (value) next.set(field.enabled, value == field.everything ? next[field.supported] : value);
}

void enable_speeds_2(Attribute& next, const Attribute& wanted, const Behaviour& behaviour) {
    const unsigned supported = kSpeed2Supported.read(next.bytes);
    const unsigned value = kSpeed2Enabled.read(wanted.bytes);
    if (supported != 0 && (value != 0 || behaviour.zero_disables_xdr))
        kSpeed2Enabled.write(next.bytes, value == kAllSpeeds2 ? supported : value & supported);
}

void merge_end_port_fields(Attribute& next, const Attribute& wanted) {
    next.set_wide(IB_PORT_MKEY_F, wanted.wide(IB_PORT_MKEY_F));
    next.set_wide(IB_PORT_GID_PREFIX_F, wanted.wide(IB_PORT_GID_PREFIX_F));
    copy_fields(next, wanted,
                {IB_PORT_LID_F, IB_PORT_LMC_F, IB_PORT_SMLID_F, IB_PORT_SMSL_F, IB_PORT_MKEY_LEASE_F,
                 IB_PORT_MKEY_PROT_BITS_F, IB_PORT_SUBN_TIMEOUT_F});
    for (const auto counter : {IB_PORT_MKEY_VIOL_F, IB_PORT_PKEY_VIOL_F, IB_PORT_QKEY_VIOL_F})
        if (wanted[counter] == 0) next.set(counter, 0);
}

/// What the port would hold after the Set, but for its states.
Attribute merged(const World& world, PortRef port, const Access& access) {
    const Attribute& wanted = *access.written;
    Attribute next = world.fabric[port].info;
    if (world.holds_lid(port)) merge_end_port_fields(next, wanted);
    copy_unless_zero(next, wanted, {IB_PORT_NEIGHBOR_MTU_F, IB_PORT_OPER_VLS_F, IB_PORT_LINK_DOWN_DEF_F});
    copy_fields(next, wanted,
                {IB_PORT_VL_HIGH_LIMIT_F, IB_PORT_VL_STALL_COUNT_F, IB_PORT_HOQ_LIFE_F, IB_PORT_PART_EN_INB_F,
                 IB_PORT_PART_EN_OUTB_F, IB_PORT_LOCAL_PHYS_ERR_F, IB_PORT_OVERRUN_ERR_F});
    enable(next, wanted, kWidths);
    enable(next, wanted, kSpeeds);
    if (world.fabric.can(port, capability::kExtendedSpeeds) && !hides_extended_speed(world, access)) {
        enable(next, wanted, kExtendedSpeeds);
        enable_speeds_2(next, wanted, world.behaviour(port));
        if (wanted[kExtendedSpeeds.enabled] == kNoExtendedSpeeds) next.set(kExtendedSpeeds.enabled, 0);
    }
    return next;
}

/// A LID that the port already holds may be echoed, however bad.
bool has_valid_addresses(const World& world, PortRef port, const Attribute& next) {
    const Attribute& held = world.fabric[port].info;
    for (const auto field : {IB_PORT_LID_F, IB_PORT_SMLID_F})
        if (next[field] != held[field] && !is_unicast(next[field])) return false;
    if (next[IB_PORT_LID_F] == held[IB_PORT_LID_F] && next[IB_PORT_LMC_F] == held[IB_PORT_LMC_F]) return true;
    if (world.is_base_port_0(port)) return next[IB_PORT_LMC_F] == 0;
    return next[IB_PORT_LID_F] % (1U << next[IB_PORT_LMC_F]) == 0;
}

bool has_same_mtu_and_vls(const Attribute& a, const Attribute& b) {
    return a[IB_PORT_NEIGHBOR_MTU_F] == b[IB_PORT_NEIGHBOR_MTU_F] && a[IB_PORT_OPER_VLS_F] == b[IB_PORT_OPER_VLS_F];
}

bool has_valid_values(const World& world, PortRef port, const Attribute& next, const Attribute& wanted) {
    const Attribute& held = world.fabric[port].info;
    for (const EnabledField& field : {kWidths, kSpeeds, kExtendedSpeeds})
        if (next[field.enabled] & ~next[field.supported]) return false;
    if (wanted[IB_PORT_NEIGHBOR_MTU_F] > held[IB_PORT_MTU_CAP_F] || wanted[IB_PORT_OPER_VLS_F] > held[IB_PORT_VL_CAP_F])
        return false;
    const bool is_carrying = port.number != 0 && state_of(held) > PortState::init && !takes_link_down(wanted);
    if (is_carrying && !has_same_mtu_and_vls(held, next)) return false;
    return next[IB_PORT_LINK_DOWN_DEF_F] <= physical::kPolling && has_valid_addresses(world, port, next);
}

bool can_arm(const World& world, PortRef port, const Attribute& next) {
    if (!world.behaviour(port).checks_port_values) return true;
    if (world.holds_lid(port) && !is_unicast(next[IB_PORT_LID_F])) return false;
    // The second end to be armed is the one that finds a mismatch.
    const PortRef peer = world.fabric[port].peer;
    return !peer || world.fabric[peer].state() < PortState::armed ||
           has_same_mtu_and_vls(next, world.fabric[peer].info);
}

bool is_legal_transition(const World& world, PortRef port, const Attribute& next, const Attribute& wanted) {
    const Port& held = world.fabric[port];
    const unsigned physical_state = wanted[IB_PORT_PHYS_STATE_F];
    if (physical_state > physical::kDisabled || (physical_state != 0 && state_of(wanted) > PortState::down))
        return false;
    switch (state_of(wanted)) {
        case PortState::unchanged:
        case PortState::down: return true;
        case PortState::armed: return held.state() == PortState::init && can_arm(world, port, next);
        case PortState::active:
            return held.state() == PortState::armed &&
                   (!held.peer || world.fabric[held.peer].state() >= PortState::armed);
        default: return false;
    }
}

bool is_acceptable(const World& world, PortRef port, const Attribute& next, const Attribute& wanted) {
    const Behaviour& behaviour = world.behaviour(port);
    if (behaviour.needs_down_for_mtu_and_vls && port.number != 0 && state_of(wanted) != PortState::down &&
        !has_same_mtu_and_vls(world.fabric[port].info, next))
        return false;
    return (!behaviour.checks_port_values || has_valid_values(world, port, next, wanted)) &&
           (!behaviour.checks_port_states || is_legal_transition(world, port, next, wanted));
}

/// Returns the port if its link must bounce.
PortRef change_states(World& world, PortRef port, const Attribute& wanted) {
    Attribute& held = world.fabric[port].info;
    if (world.is_base_port_0(port)) return {};
    const unsigned physical_state = wanted[IB_PORT_PHYS_STATE_F];
    if (state_of(wanted) == PortState::down || (physical_state >= kSleep && physical_state <= physical::kDisabled)) {
        const bool stays_up =
            physical_state == 0 && state_of(held) == PortState::init && !world.behaviour(port).retrains_from_init;
        if (port.number == 0 || stays_up) {
            set_state(held, PortState::init);
            return {};
        }
        if (physical_state != 0)
            held.set(IB_PORT_PHYS_STATE_F, physical_state == physical::kDisabled ? physical_state : physical::kPolling);
        return port;
    }
    if (state_of(wanted) != PortState::unchanged && state_of(held) != PortState::down)
        set_state(held, std::min(state_of(wanted), PortState::active));
    return {};
}

/// Drivers raise an event for ClientReregister and for a new LID, but none for a new SM LID.
void inform_host(World& world, PortRef port, const Attribute& wanted) {
    const Attribute& held = world.fabric[port].info;
    std::optional<Lid>& stale = world.memory(port).stale_sm_lid;
    if (wanted[IB_PORT_CLIENT_REREG_F] || wanted[IB_PORT_LID_F] != held[IB_PORT_LID_F])
        stale.reset();
    else if (!stale && state_of(held) == PortState::active && wanted[IB_PORT_SMLID_F] != held[IB_PORT_SMLID_F])
        stale = held[IB_PORT_SMLID_F];
}

Outcome set_port_info(World& world, PortRef port, const Access& access) {
    const Attribute& wanted = *access.written;
    const Attribute next = merged(world, port, access);
    Attribute& held = world.fabric[port].info;
    if (!is_acceptable(world, port, next, wanted)) {
        if (world.behaviour(port).rejected_set_applies_lid)
            copy_fields(held, next, {IB_PORT_LID_F, IB_PORT_LMC_F, IB_PORT_SMLID_F});
        return {status::kInvalidValue, held};
    }
    if (world.holds_lid(port)) inform_host(world, port, wanted);
    held = next;
    const PortRef bounced = change_states(world, port, wanted);
    Outcome outcome{status::kOk, held, bounced};
    if (bounced) set_state(outcome.data, PortState::down);
    const bool is_told = wanted[IB_PORT_CLIENT_REREG_F] && world.holds_lid(port);
    if (is_told) outcome.data.set(IB_PORT_CLIENT_REREG_F, world.behaviour(port).echoes_reregister);
    // A host's clients can register nothing before its port is Active.
    if (is_told && state_of(held) == PortState::active) {
        ++world.hardware(port).reregistrations;
        world.events.after({}, [&world, port] {
            if (const PortHook hook = world.on_reregister) hook(port);
        });
    }
    return outcome;
}

}  // namespace

Outcome access_port_info(World& world, const Access& access) {
    const PortRef port = named_port(world, access);
    if (!port || (port.number != 0 && port.number == world.behaviour(port).failing_port))
        return {status::kInvalidValue};
    Outcome outcome =
        access.written ? set_port_info(world, port, access) : Outcome{status::kOk, world.fabric[port].info};
    outcome.data.set(IB_PORT_LOCAL_PORT_F, access.entry.number);
    if (hides_extended_speed(world, access)) {
        for (const auto field : {IB_PORT_LINK_SPEED_EXT_ACTIVE_F, kExtendedSpeeds.supported, kExtendedSpeeds.enabled})
            outcome.data.set(field, 0);
        outcome.data.bytes[56] = 0;
    }
    if (world.behaviour(port).hides_virtualization_bit)
        outcome.data.set(IB_PORT_CAPMASK2_F, outcome.data[IB_PORT_CAPMASK2_F] & ~kHasVirtualization);
    return outcome;
}

Outcome access_mellanox_port_info(World& world, const Access& access) {
    const std::uint32_t vendor = world.fabric[access.entry.node].info[IB_NODE_VENDORID_F];
    if (std::ranges::count(kFdr10Makers, vendor) == 0) return {status::kUnsupported};
    const PortRef port = named_port(world, access);
    if (!port) return {status::kInvalidValue};
    PortHardware& hardware = world.hardware(port);
    const Behaviour& behaviour = world.behaviour(port);
    Attribute data;
    kOutOfOrderSlMask.write(data.bytes, hardware.memory.reordered_sls);
    if (const Attribute* wanted = access.written) {
        hardware.memory.fdr10_disabled = !((*wanted)[IB_MLNX_EXT_PORT_LINK_SPEED_ENABLED_F] & kFdr10);
        hardware.memory.has_flipped_bit ^= behaviour.extended_port_info_flips_bit;
        const std::uint16_t sls = world.fabric[port].takes_reordered ? kOutOfOrderSlMask.read(wanted->bytes) : 0;
        if (!behaviour.forgets_reordered_sls) hardware.memory.reordered_sls = sls;
        kOutOfOrderSlMask.write(data.bytes, sls);
    }
    if (hardware.memory.has_flipped_bit) data.bytes[0] |= kSharpEnabled;
    data.set(IB_MLNX_EXT_PORT_LINK_SPEED_SUPPORTED_F, hardware.supports_fdr10);
    data.set(IB_MLNX_EXT_PORT_LINK_SPEED_ENABLED_F, hardware.offers_fdr10());
    data.set(IB_MLNX_EXT_PORT_LINK_SPEED_ACTIVE_F,
             world.fabric[port].fdr10 && world.fabric[port].state() != PortState::down);
    const bool retrains = access.written && behaviour.extended_port_info_retrains && port.number != 0;
    return {status::kOk, data, retrains ? port : PortRef{}};
}

}  // namespace weft::sim
