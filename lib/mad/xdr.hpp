// What XDR has added to the attributes, which libibmad lacks. docs/xdr.md says what is assumed.
#pragma once

#include "mad/constants.hpp"
#include "mad/rate.hpp"

namespace weft {

/// PortInfo's LinkSpeedExt2 fields.
namespace speed2 {
constexpr BitField kActive{56 * 8 + 1, 2};
constexpr BitField kSupported{56 * 8 + 3, 2};
constexpr BitField kEnabled{56 * 8 + 5, 3};
/// In each of them.
constexpr unsigned kXdr = 1;

/// On older devices the bits are reserved, and may hold anything. For any port of a switch, give port 0's PortInfo.
inline bool is_valid(const Attribute& end_port_info) {
    constexpr std::uint32_t kNeeded = capability::kExtendedSpeeds | capability::kMask2;
    return (end_port_info[IB_PORT_CAPMASK_F] & kNeeded) == kNeeded &&
           (end_port_info[IB_PORT_CAPMASK2_F] & capability::kExtendedSpeeds2) != 0;
}
}  // namespace speed2

/// NVIDIA's ExtendedNodeInfo.
namespace extended_node_info {
constexpr BitField kNodeType{15 * 8, 8};
constexpr unsigned kMultiPlaneAdapter = 2;
/// Of a switch ASIC.
constexpr BitField kPlaneLimit{19 * 8, 8};
}  // namespace extended_node_info

}  // namespace weft
