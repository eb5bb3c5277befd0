// Values that the InfiniBand specification gives to the fields of SMP attributes.
#pragma once

#include <algorithm>

#include "mad/attribute.hpp"

namespace weft {

enum class NodeType : std::uint8_t { adapter = 1, switch_node = 2, router = 3 };
enum class PortState : std::uint8_t { unchanged = 0, down = 1, init = 2, armed = 3, active = 4 };
enum class SmState : std::uint8_t { not_active = 0, discovering = 1, standby = 2, master = 3 };

/// Most passes over the model ask this of every port, so it does without the call into libibmad.
inline PortState state_of(const Attribute& port_info) { return static_cast<PortState>(port_info.bytes[32] & 0xf); }
inline void set_state(Attribute& port_info, PortState state) {
    port_info.set(IB_PORT_STATE_F, static_cast<unsigned>(state));
}

namespace physical {
constexpr unsigned kPolling = 2;
constexpr unsigned kDisabled = 3;
constexpr unsigned kLinkUp = 5;
}  // namespace physical

namespace capability {
constexpr std::uint32_t kIsSm = 1U << 1;
constexpr std::uint32_t kTraps = 1U << 3;
constexpr std::uint32_t kSlMapping = 1U << 6;
constexpr std::uint32_t kExtendedSpeeds = 1U << 14;
constexpr std::uint32_t kMask2 = 1U << 15;
constexpr std::uint32_t kClientReregister = 1U << 25;
constexpr std::uint32_t kMulticastTop = 1U << 30;
// In CapabilityMask2.
constexpr std::uint32_t kWidth2x = 1U << 4;
constexpr std::uint32_t kHdr = 1U << 5;
constexpr std::uint32_t kNdr = 1U << 10;
}  // namespace capability

namespace trap {
constexpr unsigned kInService = 64;
constexpr unsigned kOutOfService = 65;
constexpr unsigned kGroupCreated = 66;
constexpr unsigned kGroupDeleted = 67;
constexpr unsigned kLinkStateChange = 128;
constexpr unsigned kLinkIntegrity = 129;
constexpr unsigned kFlowControlWatchdog = 131;
constexpr unsigned kLocalChange = 144;
constexpr unsigned kBadMKey = 256;
constexpr unsigned kBadPKey = 257;
constexpr unsigned kBadSwitchPKey = 259;
/// The port that traps 129 to 131 complain about.
constexpr BitField kPortNumber{112, 8};
}  // namespace trap

/// In a PortInfo modifier: the sender understands extended speeds. Some switches hide them without it.
constexpr std::uint32_t kExtendedSpeedsModifier = 1U << 31;
/// In an SL2VL modifier, on a switch with optimised programming.
constexpr std::uint32_t kAllInputPorts = 1U << 17;
constexpr std::uint32_t kAllOutputPorts = 1U << 16;

constexpr std::uint32_t kMellanoxVendor = 0x0002c9;
constexpr std::uint16_t kDefaultPKey = 0xffff;
constexpr std::uint16_t kFullMember = 0x8000;
constexpr std::uint32_t kGeneralQKey = 0x80010000;
constexpr unsigned kLidsPerBlock = 64;
constexpr unsigned kPKeysPerBlock = 32;
constexpr unsigned kGuidsPerBlock = 8;
constexpr Lid kFirstMulticastLid = 0xc000;
constexpr unsigned kMlidsPerBlock = 32;
/// An MFT entry is a mask of this many ports; the top four bits of the modifier say which.
constexpr unsigned kPortsPerMask = 16;
constexpr std::uint8_t kNoPort = 255;
constexpr unsigned kManagementVl = 15;

/// Codes 1 to 5 stand for 1, 2, 4, 8 and 15 data VLs.
constexpr unsigned vl_count(unsigned code) { return std::min(15U, 1U << (std::clamp(code, 1U, 5U) - 1)); }
/// Codes 1 to 5 stand for 256 to 4096 bytes.
constexpr unsigned mtu_bytes(unsigned code) { return 128U << std::clamp(code, 1U, 5U); }

constexpr BitField pkey_slot(unsigned index) { return {index * 16, 16}; }
constexpr BitField vl_of_sl(unsigned sl) { return {sl * 4, 4}; }

}  // namespace weft
