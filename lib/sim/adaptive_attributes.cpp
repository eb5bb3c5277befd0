// ARInfo, ARGroupTable and the AR LFT. The layouts are written out here, and shared with nothing in the manager.
#include "sim/adaptive.hpp"
#include "sim/attributes.hpp"

namespace weft::sim {
namespace {

// ARInfo's byte 0.
constexpr unsigned kNoFallback = 0x01;
constexpr unsigned kBySlCap = 0x08;
constexpr unsigned kBySlEnabled = 0x10;
constexpr unsigned kByTransportCap = 0x20;
constexpr unsigned kDynamicCapacity = 0x40;
// Its byte 3.
constexpr unsigned kArEnable = 0x01;
constexpr unsigned kNotificationsSupported = 0x06;
constexpr unsigned kFastRecoverySupported = 0x08;
constexpr unsigned kFastRecoveryEnabled = 0x10;
constexpr unsigned kNotificationsEnabled = 0x20;
// Its byte 22.
constexpr unsigned kHashingBits = 0xd0;

/// GroupCap is bits 11:0 of this, and GroupTop bits 23:12.
constexpr BitField kGroupWord = bytes_at(4, 4);
constexpr BitField kArSlMask = bytes_at(8, 2);
constexpr BitField kAgeingTime = bytes_at(16, 4);
constexpr std::uint32_t kProposal = 1U << 31;
constexpr std::uint32_t kNotificationsOff = 0x3000;
constexpr unsigned kMaskBytes = 32;
constexpr unsigned kEntriesPerBlock = 16;
constexpr unsigned kGroupsOfLiar = 2;

Attribute ar_info_of(const AdaptiveAbilities& abilities, const AdaptiveTables& tables) {
    const auto bit = [](bool is_set, unsigned mask) { return is_set ? mask : 0; };
    const unsigned sub_groups = tables.sub_groups != 0 ? tables.sub_groups : abilities.sub_groups;
    Attribute data;
    data.bytes[0] = bit(tables.has_no_fallback, kNoFallback) | bit(abilities.by_sl, kBySlCap) |
                    bit(tables.is_by_sl, kBySlEnabled) | bit(abilities.by_transport, kByTransportCap) |
                    kDynamicCapacity;
    data.bytes[2] = sub_groups - 1;
    data.bytes[3] = bit(tables.is_enabled, kArEnable) | bit(abilities.notifications, kNotificationsSupported) |
                    bit(abilities.fast_recovery, kFastRecoverySupported) |
                    bit(tables.has_fast_recovery, kFastRecoveryEnabled) |
                    bit(tables.sends_notifications, kNotificationsEnabled);
    kGroupWord.write(data.bytes, tables.group_top << 12 | std::min(abilities.masks / sub_groups, 0xfffU));
    kArSlMask.write(data.bytes, tables.sl_mask);
    data.bytes[10] = abilities.sub_groups - 1;
    data.bytes[11] = abilities.version;
    data.bytes[15] = tables.excluded_transports;
    kAgeingTime.write(data.bytes, tables.ageing_time);
    data.bytes[22] = tables.hashing;
    return data;
}

/// Without groups and entries.
AdaptiveTables settings_in(const Attribute& data) {
    return {.is_enabled = (data.bytes[3] & kArEnable) != 0,
            .has_fast_recovery = (data.bytes[3] & kFastRecoveryEnabled) != 0,
            .sends_notifications = (data.bytes[3] & kNotificationsEnabled) != 0,
            .hashing = static_cast<std::uint8_t>(data.bytes[22] & kHashingBits),
            .has_no_fallback = (data.bytes[0] & kNoFallback) != 0,
            .is_by_sl = (data.bytes[0] & kBySlEnabled) != 0,
            .sl_mask = static_cast<std::uint16_t>(kArSlMask.read(data.bytes)),
            .excluded_transports = static_cast<std::uint8_t>(data.bytes[15] & 0xf),
            .sub_groups = (data.bytes[2] & 0xfU) + 1,
            .group_top = static_cast<unsigned>(kGroupWord.read(data.bytes) >> 12 & 0xfff),
            .ageing_time = static_cast<std::uint32_t>(kAgeingTime.read(data.bytes))};
}

bool accepts_settings(const Device& device, const AdaptiveTables& wanted) {
    const AdaptiveAbilities can = abilities_of(device);
    if (wanted.sub_groups > can.sub_groups) return false;
    if (wanted.group_top != 0 && (can.version < 2 || wanted.group_top >= can.masks / wanted.sub_groups)) return false;
    if (wanted.has_fast_recovery && (!can.fast_recovery || !wanted.is_enabled)) return false;
    if (wanted.sends_notifications && !can.notifications) return false;
    if (wanted.hashing != 0 && !device.behaviour.is_on_by_hashing) return false;
    return (!wanted.is_by_sl || can.by_sl) && (wanted.excluded_transports == 0 || can.by_transport);
}

void apply_settings(World& world, NodeId node, AdaptiveTables next) {
    Device& device = world.devices[node];
    const Behaviour& behaviour = device.behaviour;
    const bool starts = next.is_on() && !device.adaptive.is_on();
    if (behaviour.forgets_ar_masks) {
        next.is_by_sl = false;
        next.sl_mask = 0;
        next.excluded_transports = 0;
    }
    if (!starts || !behaviour.enable_wipes_ar_tables) {
        next.masks = std::move(device.adaptive.masks);
        next.entries = std::move(device.adaptive.entries);
    }
    if (starts && behaviour.enable_copies_standard_lft) next.entries = static_entries(world.fabric[node]);
    if (starts && !behaviour.keeps_standard_lft) std::ranges::fill(world.writable_lft(node, 0), kNoPort);
    device.adaptive = std::move(next);
}

Outcome access_ar_info(World& world, const Access& access) {
    const Device& device = world.devices[access.entry.node];
    const AdaptiveAbilities abilities = abilities_of(device);
    const bool is_proposal = access.modifier == kProposal && !access.written && access.payload;
    if (access.modifier != 0 && !is_proposal) return {status::kInvalidValue};
    if (!access.written && !is_proposal) return {status::kOk, ar_info_of(abilities, device.adaptive)};
    const AdaptiveTables wanted = settings_in(is_proposal ? *access.payload : *access.written);
    if (!accepts_settings(device, wanted)) return {status::kInvalidValue, ar_info_of(abilities, device.adaptive)};
    if (!is_proposal && !device.behaviour.forgets_ar_info) apply_settings(world, access.entry.node, wanted);
    return {status::kOk, ar_info_of(abilities, wanted)};
}

/// Port p is bit p mod 8 of byte 31 - p / 8.
std::bitset<256> mask_in(const Attribute& data, unsigned half) {
    std::bitset<256> ports;
    for (unsigned port = 0; port < ports.size(); ++port)
        ports[port] = (data.bytes.at(half * kMaskBytes + 31 - port / 8) >> port % 8 & 1) != 0;
    return ports;
}

Outcome set_groups(World& world, const Access& access, std::size_t first) {
    Device& device = world.devices[access.entry.node];
    const Behaviour& behaviour = device.behaviour;
    const bool is_off = !device.adaptive.is_on();
    const std::array wanted{mask_in(*access.written, 0), mask_in(*access.written, 1)};
    const bool names_missing_port = ((wanted[0] | wanted[1]) >> world.fabric[access.entry.node].ports.size()).any();
    if (names_missing_port || (is_off && behaviour.refuses_groups_while_off)) return {status::kInvalidValue};
    const bool is_lost = behaviour.forgets_groups || (is_off && behaviour.drops_groups_while_off) ||
                         (behaviour.has_fewer_groups && first / active_sub_groups(device) >= kGroupsOfLiar);
    if (!is_lost) {
        auto& masks = device.adaptive.masks;
        masks.resize(std::max(masks.size(), first + wanted.size()));
        std::ranges::copy(wanted, &masks[first]);
    }
    return {status::kOk, *access.written};
}

Outcome access_groups(World& world, const Access& access) {
    const Device& device = world.devices[access.entry.node];
    const AdaptiveAbilities abilities = abilities_of(device);
    const bool has_them_off = abilities.notifications && !device.adaptive.sends_notifications;
    const std::size_t first = std::size_t{access.modifier & 0xfff} * 2;
    if ((access.modifier & ~0xfffU) != (has_them_off ? kNotificationsOff : 0) || first >= abilities.masks)
        return {status::kInvalidValue};
    if (access.written) return set_groups(world, access, first);
    const auto& masks = device.adaptive.masks;
    Attribute data;
    for (unsigned half = 0; half < 2 && first + half < masks.size(); ++half)
        for (unsigned port = 0; port < masks[first + half].size(); ++port)
            if (masks[first + half][port]) data.bytes.at(half * kMaskBytes + 31 - port / 8) |= 1U << port % 8;
    return {status::kOk, data};
}

Outcome set_ar_lft(World& world, const Access& access, std::size_t first) {
    Device& device = world.devices[access.entry.node];
    const Behaviour& behaviour = device.behaviour;
    const bool is_off = !device.adaptive.is_on();
    const unsigned top = world.fabric[access.entry.node].switch_info[IB_SW_LINEAR_FDB_TOP_F];
    if ((is_off && behaviour.refuses_ar_lft_while_off) || (behaviour.needs_top_before_blocks && first > top))
        return {status::kInvalidValue};
    std::array<AdaptiveEntry, kEntriesPerBlock> wanted;
    for (std::size_t place = 0; place < wanted.size(); ++place) {
        const ByteView bytes = std::span(access.written->bytes).subspan(place * 4, 4);
        wanted.at(place) = {static_cast<AdaptiveEntry::State>(bytes[0] >> 6), bytes[1],
                            static_cast<std::uint16_t>(bytes[2] << 8 | bytes[3])};
        if ((bytes[0] & 0xf) != 0 || wanted.at(place).group >= group_capacity(device)) return {status::kInvalidValue};
    }
    if (!behaviour.forgets_ar_lft && !(is_off && behaviour.drops_ar_lft_while_off)) {
        std::vector<AdaptiveEntry>& entries = device.adaptive.entries;
        entries.resize(std::max(entries.size(), first + wanted.size()), adaptive_entry(device, entries.size()));
        std::ranges::copy(wanted, &entries[first]);
    }
    return {status::kOk, *access.written};
}

Outcome access_ar_lft(World& world, const Access& access) {
    const std::size_t first = std::size_t{access.modifier} * kEntriesPerBlock;
    if (first >= world.fabric[access.entry.node].switch_info[IB_SW_LINEAR_FDB_CAP_F]) return {status::kInvalidValue};
    if (access.written) return set_ar_lft(world, access, first);
    Attribute data;
    for (unsigned place = 0; place < kEntriesPerBlock; ++place) {
        const AdaptiveEntry entry = adaptive_entry(world.devices[access.entry.node], first + place);
        bytes_at(place * 4, 1).write(data.bytes, static_cast<unsigned>(entry.state) << 6);
        bytes_at(place * 4 + 1, 1).write(data.bytes, entry.port);
        bytes_at(place * 4 + 2, 2).write(data.bytes, entry.group);
    }
    return {status::kOk, data};
}

/// The groups of a capture, under their own numbers.
void install_groups(Device& device, const routing::Groups& groups) {
    AdaptiveTables& tables = device.adaptive;
    const std::size_t count = active_sub_groups(device);
    tables.masks.resize(groups.ports.size() * count);
    for (std::size_t group = 0; group < groups.ports.size(); ++group) tables.masks[group * count] = groups.ports[group];
    for (std::size_t lid = 0; lid < tables.entries.size(); ++lid) {
        if (!groups.ports_for(lid)) continue;
        tables.entries[lid].group = groups.entry(lid) & ~routing::kPinned;
        if (!(groups.entry(lid) & routing::kPinned)) tables.entries[lid].state = AdaptiveEntry::State::free;
    }
}

}  // namespace

Outcome access_adaptive_routing(World& world, SmpAttribute attribute, const Access& access) {
    Device& device = world.devices[access.entry.node];
    if (!device.adaptive_abilities) return {status::kUnsupported};
    if (access.written) ++device.counters.adaptive_sets;
    if (attribute == SmpAttribute::ar_info) return access_ar_info(world, access);
    return attribute == SmpAttribute::ar_groups ? access_groups(world, access) : access_ar_lft(world, access);
}

void install_adaptive_routing(World& world, NodeId id) {
    Node& node = world.fabric[id];
    const routing::GroupRow groups = std::exchange(node.groups, nullptr);
    if (!node.ar_info || (kGroupWord.read(node.ar_info->bytes) & 0xfff) == 0) return;
    const auto& bytes = node.ar_info->bytes;
    Device& device = world.devices[id];
    device.adaptive = settings_in(*node.ar_info);
    device.adaptive_abilities = {
        .masks = static_cast<unsigned>(kGroupWord.read(bytes) & 0xfff) * device.adaptive.sub_groups,
        .sub_groups = std::max(bytes[10] % 16U + 1, device.adaptive.sub_groups),
        .version = bytes[11] & 0xfU,
        .by_sl = (bytes[0] & kBySlCap) != 0,
        .by_transport = (bytes[0] & kByTransportCap) != 0,
        .fast_recovery = (bytes[3] & kFastRecoverySupported) != 0,
        .notifications = (bytes[3] & kNotificationsSupported) != 0};
    if (!device.adaptive.is_on()) {
        device.adaptive = {};
        return;
    }
    device.adaptive.entries = static_entries(node);
    if (groups) install_groups(device, *groups);
}

}  // namespace weft::sim
