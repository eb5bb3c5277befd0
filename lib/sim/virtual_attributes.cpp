// NVIDIA's attributes 0xFFB0 to 0xFFB6. The layouts are written out here, and shared with nothing in the manager.
#include "sim/attributes.hpp"
#include "sim/virtual_ports.hpp"

namespace weft::sim {
namespace {

// VirtualizationInfo, with its flags in byte 4.
constexpr BitField kVPortCap = bytes_at(0, 2);
constexpr BitField kVPortIndexTop = bytes_at(2, 2);
constexpr unsigned kVirtualizationEnable = 0x80;
constexpr unsigned kVClientReregister = 0x40;
constexpr unsigned kVPortStateChange = 0x20;

// VPortInfo, with its state and flags in byte 0.
constexpr unsigned kVPortReregister = 0x08;
constexpr unsigned kLidRequired = 0x04;
constexpr BitField kVPortCapabilities = bytes_at(2, 2);
constexpr BitField kVPortPKeyViolations = bytes_at(4, 2);
constexpr BitField kVPortLid = bytes_at(8, 2);
constexpr BitField kLidByVPortIndex = bytes_at(10, 2);
constexpr BitField kVPortGuid = bytes_at(12, 8);

constexpr unsigned kStatesPerBlock = 128;

/// What a modifier names.
struct Selection {
    unsigned index;
    unsigned block;
};

VirtualHardware& virtual_hardware(World& world, const Access& access) {
    return *world.hardware(access.entry).virtualization;
}

/// What to add to an index on the wire.
unsigned index_shift(const World& world, const Access& access) {
    return world.behaviour(access.entry).numbers_vfs_from_0 ? 1 : 0;
}

/// Nothing if the modifier is refused.
std::optional<Selection> selection(World& world, const Access& access, bool has_blocks, bool is_swapped = false) {
    const Behaviour& behaviour = world.behaviour(access.entry);
    const VirtualHardware& hardware = virtual_hardware(world, access);
    Selection selected{access.modifier >> 16, access.modifier & 0xffff};
    if (is_swapped || behaviour.vport_index_in_low_bits) selected = {selected.block, has_blocks ? selected.index : 0};
    selected.index += index_shift(world, access);
    if (selected.index > hardware.cap || (selected.block != 0 && !has_blocks)) return std::nullopt;
    if (!hardware.is_enabled && (access.written || behaviour.hides_vports_while_disabled)) return std::nullopt;
    return selected;
}

/// Index 0 shows the physical port, and an index without a function is Down and empty.
VirtualFunction shown_function(World& world, PortRef port, unsigned index) {
    if (index != 0) {
        const VirtualFunction* function = world.function(port, index);
        return function ? *function : VirtualFunction{.needs_lid = false, .partition_cap = 0};
    }
    const Node& node = world.fabric[port.node];
    return {.guid = world.fabric[port].guid,
            .node_guid = node.guid,
            .description = node.description,
            .partition_cap = static_cast<std::uint16_t>(node.info[IB_NODE_PARTITION_CAP_F]),
            .state = world.hardware(port).virtualization->own_state,
            .lid = world.fabric[port].lid()};
}

Attribute vport_info_of(const VirtualFunction& function) {
    Attribute data;
    data.bytes[0] = static_cast<unsigned>(function.state) << 4 | (function.needs_lid ? kLidRequired : 0);
    data.bytes[1] = 1;
    kVPortCapabilities.write(data.bytes, function.capabilities);
    kVPortPKeyViolations.write(data.bytes, function.pkey_violations);
    kVPortLid.write(data.bytes, function.lid);
    kLidByVPortIndex.write(data.bytes, function.lid_index);
    kVPortGuid.write(data.bytes, function.guid);
    return data;
}

void set_virtualization_info(World& world, const Access& access) {
    const Behaviour& behaviour = world.behaviour(access.entry);
    VirtualHardware& hardware = virtual_hardware(world, access);
    const unsigned flags = access.written->bytes[4];
    const bool clears = ((flags & kVPortStateChange) != 0) != behaviour.state_change_clears_on_0;
    if (clears && !behaviour.state_change_never_clears) hardware.has_state_change = false;
    if (!behaviour.forgets_virtualization_enable) hardware.is_enabled = (flags & kVirtualizationEnable) != 0;
    settle_virtual_ports(world, access.entry);
    if (!(flags & kVClientReregister)) return;
    for (auto& [index, function] : hardware.functions) function.reregistrations += function.state == PortState::active;
}

bool accepts_vport_info(const World& world, PortRef port, unsigned index, const VirtualFunction& held,
                        const Attribute& wanted) {
    const Behaviour& behaviour = world.behaviour(port);
    const auto state = static_cast<PortState>(wanted.bytes[0] >> 4);
    const Lid lid = kVPortLid.read(wanted.bytes);
    if (held.state == PortState::down || lid > kMaxUnicastLid) return false;
    if (index == 0 && lid != 0 && lid != held.lid) return false;
    const bool lacks_lid = index != 0 && held.needs_lid && lid == 0;
    const bool stays = state == PortState::unchanged || state == held.state;
    if (stays && held.state == PortState::active && lacks_lid) return false;
    if (state == PortState::unchanged) return !behaviour.refuses_vport_state_0;
    if (state == held.state) return !behaviour.refuses_same_vport_state;
    if (state == PortState::active) return !lacks_lid && world.fabric[port].state() == PortState::active;
    return state == PortState::down;
}

Outcome set_vport_info(World& world, const Access& access, unsigned index) {
    const PortRef port = access.entry;
    const Behaviour& behaviour = world.behaviour(port);
    const Attribute& wanted = *access.written;
    const VirtualFunction held = shown_function(world, port, index);
    if (!accepts_vport_info(world, port, index, held, wanted)) return {status::kInvalidValue, vport_info_of(held)};

    VirtualFunction next = held;
    const auto state = static_cast<PortState>(wanted.bytes[0] >> 4);
    // A function that is taken down comes straight back.
    if (state != PortState::unchanged) next.state = std::max(state, PortState::init);
    if (index != 0 && held.needs_lid) next.lid = kVPortLid.read(wanted.bytes);
    if (kVPortPKeyViolations.read(wanted.bytes) == 0) next.pkey_violations = 0;
    const Attribute answer = vport_info_of(next);
    if (behaviour.forgets_vport_lid) next.lid = held.lid;
    if (behaviour.forgets_vport_state) next.state = held.state;
    if (wanted.bytes[0] & kVPortReregister && next.state == PortState::active) ++next.reregistrations;

    VirtualHardware& hardware = virtual_hardware(world, access);
    if (index == 0)
        hardware.own_state = next.state;
    else
        hardware.functions.at(index) = next;
    if (state == PortState::down || (next.state != held.state && behaviour.activation_is_state_change))
        report_virtual_change(world, port);
    return {status::kOk, answer};
}

Outcome access_virtualization_info(World& world, const Access& access) {
    if (access.modifier != 0) return {status::kInvalidValue};
    if (access.written) set_virtualization_info(world, access);
    const Behaviour& behaviour = world.behaviour(access.entry);
    const VirtualHardware& hardware = virtual_hardware(world, access);
    const unsigned top =
        hardware.functions.empty() ? 0 : hardware.functions.rbegin()->first - index_shift(world, access);
    Attribute data;
    kVPortCap.write(data.bytes, hardware.cap);
    kVPortIndexTop.write(data.bytes, behaviour.index_top_above_cap ? 0xffff : top);
    if (access.written ? access.written->bytes[4] & kVirtualizationEnable : hardware.is_enabled)
        data.bytes[4] |= kVirtualizationEnable;
    if (hardware.has_state_change && !behaviour.state_change_never_shows) data.bytes[4] |= kVPortStateChange;
    data.bytes[6] = behaviour.other_virtualization_revision ? 1 : 0;
    return {status::kOk, data};
}

Outcome access_vport_state(World& world, const Access& access) {
    const bool is_high = world.behaviour(access.entry).state_block_in_high_bits;
    const std::uint64_t block = is_high ? access.modifier >> 16 : access.modifier;
    const VirtualHardware& hardware = virtual_hardware(world, access);
    if (block * kStatesPerBlock > hardware.cap) return {status::kInvalidValue};
    Attribute data;
    for (unsigned place = 0; place < kStatesPerBlock; ++place) {
        const unsigned index = block * kStatesPerBlock + place + index_shift(world, access);
        PortState state = index == 0 ? hardware.own_state : PortState::down;
        if (index <= hardware.cap && hardware.functions.contains(index)) state = hardware.functions.at(index).state;
        data.bytes.at(place / 2) |= static_cast<unsigned>(state) << (place % 2 == 0 ? 4 : 0);
    }
    return {status::kOk, data};
}

Outcome access_vport_pkeys(World& world, const Access& access) {
    const Behaviour& behaviour = world.behaviour(access.entry);
    const auto selected = selection(world, access, /*has_blocks=*/true, behaviour.pkey_index_in_low_bits);
    if (!selected) return {status::kInvalidValue};
    const unsigned capacity = shown_function(world, access.entry, selected->index).partition_cap;
    if (selected->block * kPKeysPerBlock >= capacity) return {status::kInvalidValue};
    if (access.written && behaviour.forgets_vport_pkeys) return {status::kOk, *access.written};
    std::vector<std::uint16_t>& keys = selected->index == 0
                                           ? world.memory(access.entry).pkeys
                                           : virtual_hardware(world, access).functions.at(selected->index).pkeys;
    return access_pkey_block(keys, capacity, selected->block, access.written);
}

/// The attributes of one virtual port that have a single block.
Outcome access_vport(World& world, SmpAttribute attribute, const Access& access) {
    const auto selected = selection(world, access, /*has_blocks=*/false);
    if (!selected) return {status::kInvalidValue};
    if (access.written) return set_vport_info(world, access, selected->index);
    const VirtualFunction function = shown_function(world, access.entry, selected->index);
    Attribute data;
    if (attribute == SmpAttribute::vport_info) {
        data = vport_info_of(function);
    } else if (attribute == SmpAttribute::vnode_info) {
        bytes_at(0, 2).write(data.bytes, function.partition_cap);
        data.bytes[2] = 1;
        data.bytes[3] = 1;
        bytes_at(4, 8).write(data.bytes, function.node_guid);
    } else if (attribute == SmpAttribute::vnode_description) {
        const std::string& text = function.description;
        std::copy_n(text.begin(), std::min(text.size(), data.bytes.size()), data.bytes.begin());
    } else if (!world.behaviour(access.entry).first_vport_guid_is_empty) {
        bytes_at(0, 8).write(data.bytes, function.guid);
    }
    return {status::kOk, data};
}

}  // namespace

Outcome access_virtualization(World& world, SmpAttribute attribute, const Access& access) {
    if (!world.hardware(access.entry).virtualization || world.behaviour(access.entry).lacks_vport_attributes)
        return {status::kUnsupported};
    if (attribute == SmpAttribute::virtualization_info) return access_virtualization_info(world, access);
    if (attribute == SmpAttribute::vport_pkey_table) return access_vport_pkeys(world, access);
    if (access.written && attribute != SmpAttribute::vport_info) return {status::kUnsupported};
    if (attribute == SmpAttribute::vport_state) return access_vport_state(world, access);
    return access_vport(world, attribute, access);
}

}  // namespace weft::sim
