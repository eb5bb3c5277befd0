// Wire layouts of subnet administration.
#pragma once

#include "mad/mad.hpp"

namespace weft {

/// The common, RMPP and SA headers. Records follow.
constexpr std::size_t kSaHeaderSize = 56;
constexpr unsigned kRmppActive = 1;

enum class SaAttribute : std::uint16_t {
    class_port_info = 0x01,
    node_record = 0x11,
    port_info_record = 0x12,
    path_record = 0x35,
};

namespace status {
constexpr std::uint16_t kNoResources = 0x0100;
constexpr std::uint16_t kInvalidRequest = 0x0200;
constexpr std::uint16_t kNoRecords = 0x0300;
constexpr std::uint16_t kTooManyRecords = 0x0400;
constexpr std::uint16_t kInvalidGid = 0x0500;
constexpr std::uint16_t kMissingComponents = 0x0600;
}  // namespace status

/// A field of a record, with its bit in the component mask.
struct Component : BitField {
    unsigned bit;
    constexpr std::uint64_t mask() const { return std::uint64_t{1} << bit; }
};

enum class Selector : std::uint8_t { greater = 0, less = 1, exactly = 2, best = 3 };

namespace path_record {
constexpr std::size_t kSize = 64;
constexpr Component kServiceIdHigh{{0, 32}, 0};
constexpr Component kServiceIdLow{{32, 32}, 1};
constexpr Component kDestinationPrefix{{64, 64}, 2};
constexpr Component kDestinationGuid{{128, 64}, 2};
constexpr Component kSourcePrefix{{192, 64}, 3};
constexpr Component kSourceGuid{{256, 64}, 3};
constexpr Component kDestinationLid{{320, 16}, 4};
constexpr Component kSourceLid{{336, 16}, 5};
constexpr Component kRawTraffic{{352, 1}, 6};
constexpr Component kFlowLabel{{356, 20}, 8};
constexpr Component kHopLimit{{376, 8}, 9};
constexpr Component kTrafficClass{{384, 8}, 10};
constexpr Component kReversible{{392, 1}, 11};
constexpr Component kPathCount{{393, 7}, 12};
constexpr Component kPKey{{400, 16}, 13};
constexpr Component kQosClass{{416, 12}, 14};
constexpr Component kSl{{428, 4}, 15};
constexpr Component kMtuSelector{{432, 2}, 16};
constexpr Component kMtu{{434, 6}, 17};
constexpr Component kRateSelector{{440, 2}, 18};
constexpr Component kRate{{442, 6}, 19};
constexpr Component kLifetimeSelector{{448, 2}, 20};
constexpr Component kLifetime{{450, 6}, 21};
constexpr Component kPreference{{456, 8}, 22};
}  // namespace path_record

namespace node_record {
constexpr std::size_t kSize = 108;
constexpr std::size_t kNodeInfoAt = 4;
constexpr std::size_t kDescriptionAt = 44;
constexpr Component kLid{{0, 16}, 0};
constexpr Component kNodeGuid{{128, 64}, 7};
constexpr Component kPortGuid{{192, 64}, 8};
}  // namespace node_record

namespace port_info_record {
constexpr std::size_t kSize = 68;
constexpr std::size_t kPortInfoAt = 4;
constexpr Component kLid{{0, 16}, 0};
constexpr Component kPortNumber{{16, 8}, 1};
constexpr Component kOptions{{24, 8}, 2};
constexpr Component kCapabilities{{192, 32}, 7};
}  // namespace port_info_record

}  // namespace weft
