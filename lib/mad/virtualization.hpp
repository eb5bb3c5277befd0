// NVIDIA's attributes for virtual ports, which libibmad lacks. docs/virtual-ports.md says what is assumed.
#pragma once

#include "mad/attribute.hpp"

namespace weft {

namespace capability {
/// In CapabilityMask2.
constexpr std::uint32_t kVirtualization = 1U << 2;
}  // namespace capability

namespace virtualization_info {
/// The highest index that the port could have, and the highest that is enabled.
constexpr BitField kIndexCap{0, 16};
constexpr BitField kIndexTop{16, 16};
constexpr BitField kEnable{32, 1};
constexpr BitField kClientReregister{33, 1};
constexpr BitField kStateChange{34, 1};
constexpr BitField kRevision{48, 8};
}  // namespace virtualization_info

namespace vport_info {
constexpr BitField kState{0, 4};
constexpr BitField kClientReregister{4, 1};
constexpr BitField kNeedsLid{5, 1};
constexpr BitField kCapabilities{16, 16};
constexpr BitField kLid{64, 16};
constexpr BitField kLidIndex{80, 16};
constexpr BitField kGuid{96, 64};
}  // namespace vport_info

namespace vnode_info {
constexpr BitField kPartitionCap{0, 16};
constexpr BitField kGuid{32, 64};
}  // namespace vnode_info

namespace trap {
constexpr unsigned kVirtualLocalChange = 1144;
constexpr unsigned kVirtualStateChange = 1146;
/// In a vendor's notice.
constexpr BitField kVendorNumber{496, 16};
/// The virtual port that trap 1144 is about.
constexpr BitField kVirtualIndex{176, 16};
}  // namespace trap

constexpr unsigned kVportStatesPerBlock = 128;
/// In its block of VPortState.
constexpr BitField vport_state(unsigned index) { return {index % kVportStatesPerBlock * 4, 4}; }
constexpr std::uint32_t vport_modifier(unsigned index, unsigned block = 0) { return index << 16 | block; }

}  // namespace weft
