// NVIDIA's attributes for adaptive routing, which libibmad lacks. docs/adaptive-routing.md says what is assumed.
#pragma once

#include "mad/attribute.hpp"

namespace weft {

/// GeneralInfo with this modifier holds 128 capability bits.
constexpr std::uint32_t kVendorCapabilitiesModifier = 4;

namespace vendor_capability {
/// Bit `number` mod 32 of word `number` / 32.
constexpr BitField numbered(unsigned number) { return {number / 32 * 32 + 31 - number % 32, 1}; }
constexpr BitField kPrivateLfts = numbered(0);
constexpr BitField kAdaptiveRouting = numbered(2);
constexpr BitField kVirtualization = numbered(15);
constexpr BitField kReordering = numbered(30);
}  // namespace vendor_capability

namespace ar_info {
/// With this modifier a Get carries a proposed ARInfo, and returns the capacities that it would give.
constexpr std::uint32_t kProposal = 1U << 31;

constexpr BitField kHasDynamicCapacities{1, 1};
constexpr BitField kCanExcludeTransports{2, 1};
constexpr BitField kSelectsSls{3, 1};
constexpr BitField kCanSelectSls{4, 1};
constexpr BitField kNoFallback{7, 1};
/// The count minus 1.
constexpr BitField kSubGroups{20, 4};
constexpr BitField kSendsNotifications{26, 1};
constexpr BitField kRecovers{27, 1};
constexpr BitField kCanRecover{28, 1};
constexpr BitField kHasFaultNotifications{29, 1};
constexpr BitField kHasLoadNotifications{30, 1};
constexpr BitField kEnable{31, 1};
constexpr BitField kGroupTop{40, 12};
constexpr BitField kGroupCapacity{52, 12};
constexpr BitField kSls{64, 16};
constexpr BitField kSubGroupsSupported{80, 8};
constexpr BitField kVersion{92, 4};
constexpr BitField kExcludedTransports{124, 4};
/// Hashing, and weighted hashing.
constexpr BitField kHashing{176, 2};
constexpr BitField kProactiveNotifications{179, 1};

/// Whether the switch may be forwarding by anything but its standard LFT.
inline bool is_on(const Attribute& info) {
    const auto has = [&](BitField field) { return field.read(info.bytes) != 0; };
    return has(kEnable) || has(kRecovers) || has(kSendsNotifications) || has(kHashing) || has(kProactiveNotifications);
}
}  // namespace ar_info

/// In Mellanox's ExtendedPortInfo: the SLs on which a host must expect packets out of order.
constexpr BitField kReorderedSls{432, 16};

constexpr unsigned kLidsPerAdaptiveBlock = 16;
constexpr unsigned kMasksPerGroupBlock = 2;

}  // namespace weft
