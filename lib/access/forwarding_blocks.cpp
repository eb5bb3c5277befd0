#include "access/forwarding_blocks.hpp"

#include <cstring>

#include "mad/adaptive.hpp"

namespace weft {
namespace {

using routing::kNoGroup;
using routing::kPinned;

constexpr unsigned kEntryBytes = 4;
constexpr unsigned kMaskBytes = 32;
/// An entry's first byte: its state, and group table 0.
constexpr std::uint8_t kFreeEntry = 1 << 6;
constexpr std::uint8_t kStaticEntry = 2 << 6;
constexpr std::uint8_t kStateAndTable = 0xcf;
constexpr unsigned kMostGroups = 4096;

struct AdaptiveEntry {
    std::uint8_t kind = kStaticEntry;
    std::uint8_t port = kNoPort;
    unsigned group = kNoGroup;

    bool operator==(const AdaptiveEntry&) const = default;
};

/// Without a port there is no route, whatever else the entry says, unless the switch is free to choose.
AdaptiveEntry entry_in(const Attribute& block, unsigned slot) {
    const ByteView bytes = ByteView(block.bytes).subspan(std::size_t{slot} * kEntryBytes);
    const AdaptiveEntry entry{static_cast<std::uint8_t>(bytes[0] & kStateAndTable), bytes[1],
                              static_cast<unsigned>(bytes[2] << 8 | bytes[3])};
    return entry.port == kNoPort && (entry.kind != kFreeEntry || entry.group == kNoGroup) ? AdaptiveEntry{} : entry;
}

void put_entry(Attribute& block, unsigned slot, const AdaptiveEntry& entry) {
    const std::span bytes = std::span(block.bytes).subspan(std::size_t{slot} * kEntryBytes);
    bytes[0] = entry.kind;
    bytes[1] = entry.port;
    bytes[2] = entry.group >> 8;
    bytes[3] = entry.group & 0xff;
}

AdaptiveEntry entry_for(const LaidOutLft& lft, std::size_t lid) {
    const std::uint8_t port = lid < lft.row->size() ? (*lft.row)[lid] : kNoPort;
    const unsigned entry = port == kNoPort ? kNoGroup : lft.groups->entry(lid);
    const bool is_free = entry != kNoGroup && (entry & kPinned) == 0;
    return {is_free ? kFreeEntry : kStaticEntry, port, entry & ~unsigned{kPinned}};
}

std::size_t mask_byte(unsigned slot, unsigned port) { return slot * kMaskBytes + kMaskBytes - 1 - port / 8; }

}  // namespace

const routing::GroupRow& no_groups() {
    static const routing::GroupRow none = std::make_shared<const routing::Groups>();
    return none;
}

unsigned LaidOutLft::lids_per_block() const { return groups ? kLidsPerAdaptiveBlock : kLidsPerBlock; }

Attribute LaidOutLft::block(unsigned number) const {
    Attribute data;
    const std::size_t first = std::size_t{number} * lids_per_block();
    if (!groups) {
        data.bytes.fill(kNoPort);
        if (first < row->size())
            std::copy_n(row->begin() + first, std::min<std::size_t>(kLidsPerBlock, row->size() - first),
                        data.bytes.begin());
        return data;
    }
    for (unsigned slot = 0; slot < kLidsPerAdaptiveBlock; ++slot) put_entry(data, slot, entry_for(*this, first + slot));
    return data;
}

bool LaidOutLft::has_same_block(const LaidOutLft& other, unsigned number) const {
    const std::size_t first = std::size_t{number} * lids_per_block();
    const bool is_within_rows = first + lids_per_block() <= std::min(row->size(), other.row->size());
    if (is_within_rows && std::memcmp(&(*row)[first], &(*other.row)[first], lids_per_block()) != 0) return false;
    if (is_within_rows && (!groups || groups->entries == other.groups->entries)) return true;
    return block(number) == other.block(number);
}

LftAssembly::LftAssembly(const LaidOutLft& base, unsigned blocks) : groups_(base.groups) {
    if (base.row) row_ = *base.row;
    row_.resize(std::size_t{blocks} * base.lids_per_block(), kNoPort);
    if (!groups_) return;
    if (groups_->entries) entries_ = *groups_->entries;
    entries_.resize(row_.size(), kNoGroup);
}

bool LftAssembly::put(unsigned number, const Attribute& block) {
    if (!groups_) {
        std::ranges::copy(block.bytes, row_.begin() + std::size_t{number} * kLidsPerBlock);
        return true;
    }
    bool is_ours = true;
    for (unsigned slot = number == 0 ? 1 : 0; slot < kLidsPerAdaptiveBlock; ++slot) {
        const std::size_t lid = std::size_t{number} * kLidsPerAdaptiveBlock + slot;
        const AdaptiveEntry entry = entry_in(block, slot);
        const bool has_group = entry.group != kNoGroup && entry.group < kMostGroups && entry.port != kNoPort;
        const bool is_known =
            entry.kind == kStaticEntry ? has_group || entry.group == kNoGroup : has_group && entry.kind == kFreeEntry;
        is_ours &= is_known;
        row_[lid] = entry.port;
        entries_[lid] = !has_group ? kNoGroup : entry.group | (entry.kind == kStaticEntry ? kPinned : 0);
    }
    return is_ours;
}

unsigned LftAssembly::highest_group() const {
    unsigned highest = kNoGroup;
    for (const unsigned entry : entries_) highest = std::max(highest, entry & ~unsigned{kPinned});
    return highest;
}

LaidOutLft LftAssembly::take() {
    row_[0] = kNoPort;  // The entry for LID 0 is undefined.
    LaidOutLft lft{std::make_shared<const Bytes>(std::move(row_))};
    if (groups_)
        lft.groups = std::make_shared<const routing::Groups>(
            routing::Groups{groups_->ports, std::make_shared<const std::vector<std::uint16_t>>(std::move(entries_))});
    return lft;
}

std::uint8_t static_port(SmpAttribute layout, const Attribute& block, unsigned slot) {
    return layout == SmpAttribute::ar_lft ? entry_in(block, slot).port : block.bytes.at(slot);
}

Attribute with_free_entry(Attribute block, unsigned lid, std::uint8_t port, unsigned group) {
    put_entry(block, lid % kLidsPerAdaptiveBlock, {kFreeEntry, port, group});
    return block;
}

bool forwards_alike(const Attribute& a, const Attribute& b, unsigned block, unsigned top) {
    for (unsigned slot = block == 0 ? 1 : 0; slot < kLidsPerAdaptiveBlock; ++slot)
        if (block * kLidsPerAdaptiveBlock + slot <= top && entry_in(a, slot) != entry_in(b, slot)) return false;
    return true;
}

Attribute group_block(const std::vector<routing::PortSet>& ports, unsigned block) {
    Attribute data;
    for (unsigned slot = 0; slot < kMasksPerGroupBlock; ++slot) {
        const std::size_t group = block * kMasksPerGroupBlock + slot;
        if (group >= ports.size()) break;
        for (unsigned port = 0; port < ports[group].size(); ++port)
            if (ports[group][port]) data.bytes.at(mask_byte(slot, port)) |= 1U << port % 8;
    }
    return data;
}

void put_group_block(std::vector<routing::PortSet>& ports, unsigned block, const Attribute& data) {
    ports.resize(std::max<std::size_t>(ports.size(), std::size_t{block + 1} * kMasksPerGroupBlock));
    for (unsigned slot = 0; slot < kMasksPerGroupBlock; ++slot) {
        routing::PortSet& group = ports[block * kMasksPerGroupBlock + slot];
        for (unsigned port = 0; port < group.size(); ++port)
            group[port] = (data.bytes.at(mask_byte(slot, port)) >> port % 8 & 1) != 0;
    }
}

std::uint32_t group_modifier(const Attribute& switch_ar_info, unsigned block) {
    // NVIDIA's manager sets these on a switch that could send notifications, and does not.
    constexpr std::uint32_t kWithoutNotifications = 3U << 12;
    const auto has = [&](BitField field) { return field.read(switch_ar_info.bytes) != 0; };
    const bool could_notify = has(ar_info::kHasLoadNotifications) || has(ar_info::kHasFaultNotifications);
    return block | (could_notify && !has(ar_info::kSendsNotifications) ? kWithoutNotifications : 0);
}

}  // namespace weft
