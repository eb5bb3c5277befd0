// Wire layouts of what clients register with the SA, and of the notices that it sends them.
#pragma once

#include "mad/sa.hpp"

namespace weft {

namespace member_record {
constexpr std::size_t kSize = 52;
constexpr GidComponent kMgid{0, 0};
constexpr GidComponent kPortGid{128, 1};
constexpr Component kQKey{{256, 32}, 2};
constexpr Component kMlid{{288, 16}, 3};
constexpr Selected kMtu{304, 4};
constexpr Component kTrafficClass{{312, 8}, 6};
constexpr Component kPKey{{320, 16}, 7};
constexpr Selected kRate{336, 8};
constexpr Selected kLifetime{344, 10};
constexpr Component kSl{{352, 4}, 12};
constexpr Component kFlowLabel{{356, 20}, 13};
constexpr Component kHopLimit{{376, 8}, 14};
constexpr Component kScope{{384, 4}, 15};
constexpr Component kJoinState{{388, 4}, 16};
constexpr Component kProxyJoin{{392, 1}, 17};
}  // namespace member_record

namespace join_state {
constexpr unsigned kFull = 1;
constexpr unsigned kNonMember = 2;
constexpr unsigned kSendOnlyNonMember = 4;
constexpr unsigned kSendOnlyFull = 8;
/// These create a group, and keep it alive.
constexpr unsigned kOwning = kFull | kSendOnlyFull;
constexpr unsigned kReceiving = kFull | kNonMember;
}  // namespace join_state

namespace service_record {
constexpr std::size_t kSize = 176;
constexpr std::uint32_t kForEver = 0xffffffff;
constexpr Component kId{{0, 64}, 0};
constexpr GidComponent kGid{64, 1};
constexpr Component kPKey{{192, 16}, 2};
constexpr Component kLease{{224, 32}, 4};
constexpr GidComponent kKey{256, 5};
}  // namespace service_record

namespace guid_info_record {
constexpr std::size_t kSize = 72;
constexpr Component kLid{{0, 16}, 0};
constexpr Component kBlock{{16, 8}, 1};
constexpr Component slot(unsigned index) { return {{64 + 64 * index, 64}, 4 + index}; }
}  // namespace guid_info_record

namespace inform_info {
constexpr std::size_t kSize = 36;
constexpr std::uint16_t kAny = 0xffff;
constexpr std::uint32_t kAnyProducer = 0xffffff;
constexpr GidComponent kGid{0, 0};
constexpr BitField kFirstLid{128, 16};
constexpr BitField kLastLid{144, 16};
constexpr BitField kIsGeneric{176, 8};
constexpr BitField kSubscribe{184, 8};
constexpr BitField kType{192, 16};
constexpr BitField kTrapNumber{208, 16};
constexpr BitField kQp{224, 24};
constexpr BitField kResponseTime{251, 5};
constexpr BitField kProducer{264, 24};
}  // namespace inform_info

namespace inform_info_record {
constexpr std::size_t kSize = 60;
constexpr std::size_t kInformInfoAt = 24;
constexpr GidComponent kSubscriber{0, 0};
constexpr Component kEnum{{128, 16}, 1};
}  // namespace inform_info_record

/// The first 64 bytes are what a trap carries.
namespace notice {
constexpr std::size_t kSize = 80;
constexpr BitField kIsGeneric{0, 1};
constexpr BitField kType{1, 7};
constexpr BitField kProducer{8, 24};
constexpr BitField kTrapNumber{32, 16};
constexpr BitField kIssuerLid{48, 16};
/// Of notices 64 to 67.
constexpr GidComponent kSubject{128, 0};
constexpr GidComponent kIssuerGid{512, 0};
}  // namespace notice

}  // namespace weft
