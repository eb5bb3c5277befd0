// Wire layouts of subnet administration.
#pragma once

#include "mad/gid.hpp"
#include "mad/mad.hpp"

namespace weft {

/// The common, RMPP and SA headers. Records follow.
constexpr std::size_t kSaHeaderSize = 56;
constexpr unsigned kRmppActive = 1;

enum class SaAttribute : std::uint16_t {
    class_port_info = 0x01,
    notice = 0x02,
    inform_info = 0x03,
    node_record = 0x11,
    port_info_record = 0x12,
    sl2vl_record = 0x13,
    switch_info_record = 0x14,
    lft_record = 0x15,
    mft_record = 0x17,
    sm_info_record = 0x18,
    link_record = 0x20,
    guid_info_record = 0x30,
    service_record = 0x31,
    pkey_table_record = 0x33,
    path_record = 0x35,
    vl_arbitration_record = 0x36,
    member_record = 0x38,
    multipath_record = 0x3a,
    inform_info_record = 0xf3,
};

namespace status {
constexpr std::uint16_t kNoResources = 0x0100;
constexpr std::uint16_t kInvalidRequest = 0x0200;
constexpr std::uint16_t kNoRecords = 0x0300;
constexpr std::uint16_t kTooManyRecords = 0x0400;
constexpr std::uint16_t kInvalidGid = 0x0500;
constexpr std::uint16_t kMissingComponents = 0x0600;
constexpr std::uint16_t kDenied = 0x0700;
}  // namespace status

/// A field of a record, with its bit in the component mask.
struct Component : BitField {
    unsigned bit;
    constexpr std::uint64_t mask() const { return std::uint64_t{1} << bit; }
};

/// A GID in a record, with its bit in the component mask.
struct GidComponent {
    Component prefix;
    Component guid;

    constexpr GidComponent(unsigned offset, unsigned bit) : prefix{{offset, 64}, bit}, guid{{offset + 64, 64}, bit} {}
    constexpr std::uint64_t mask() const { return guid.mask(); }
    Gid read(ByteView record) const { return {prefix.read(record), guid.read(record)}; }
    void write(std::span<std::uint8_t> record, const Gid& gid) const {
        prefix.write(record, gid.prefix);
        guid.write(record, gid.guid);
    }
};

/// An MTU, rate or lifetime behind its selector.
struct Selected {
    Component selector;
    Component value;

    constexpr Selected(unsigned offset, unsigned bit) : selector{{offset, 2}, bit}, value{{offset + 2, 6}, bit + 1} {}
    void write_exactly(std::span<std::uint8_t> record, unsigned code) const {
        selector.write(record, 2);
        value.write(record, code);
    }
};

enum class Selector : std::uint8_t { greater = 0, less = 1, exactly = 2, best = 3 };

namespace path_record {
constexpr std::size_t kSize = 64;
constexpr Component kServiceIdHigh{{0, 32}, 0};
constexpr Component kServiceIdLow{{32, 32}, 1};
constexpr GidComponent kDestinationGid{64, 2};
constexpr Component kDestinationPrefix = kDestinationGid.prefix;
constexpr Component kDestinationGuid = kDestinationGid.guid;
constexpr GidComponent kSourceGid{192, 3};
constexpr Component kSourcePrefix = kSourceGid.prefix;
constexpr Component kSourceGuid = kSourceGid.guid;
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
constexpr Selected kSelectedMtu{432, 16};
constexpr Component kMtuSelector = kSelectedMtu.selector;
constexpr Component kMtu = kSelectedMtu.value;
constexpr Selected kSelectedRate{440, 18};
constexpr Component kRateSelector = kSelectedRate.selector;
constexpr Component kRate = kSelectedRate.value;
constexpr Selected kSelectedLifetime{448, 20};
constexpr Component kLifetimeSelector = kSelectedLifetime.selector;
constexpr Component kLifetime = kSelectedLifetime.value;
constexpr Component kPreference{{456, 8}, 22};
}  // namespace path_record

namespace multipath_record {
constexpr unsigned kMostGids = 11;
constexpr Component kReversible{{40, 1}, 5};
constexpr Component kPathCount{{41, 7}, 6};
constexpr Component kPKey{{48, 16}, 7};
constexpr Component kQosClass{{64, 12}, 8};
constexpr Component kSl{{76, 4}, 9};
constexpr Selected kMtu{80, 10};
constexpr Selected kRate{88, 12};
constexpr Selected kLifetime{96, 14};
constexpr Component kServiceIdHigh{{104, 8}, 16};
constexpr Component kSourceCount{{120, 8}, 19};
constexpr Component kDestinationCount{{128, 8}, 20};
constexpr Component kServiceIdLow{{136, 56}, 21};
/// The sources, then the destinations.
constexpr GidComponent gid(unsigned index) { return {192 + 128 * index, 0}; }
}  // namespace multipath_record

namespace node_record {
constexpr std::size_t kSize = 108;
constexpr std::size_t kNodeInfoAt = 4;
constexpr std::size_t kDescriptionAt = 44;
constexpr Component kLid{{0, 16}, 0};
constexpr Component kPortGuid{{192, 64}, 8};
}  // namespace node_record

namespace port_info_record {
constexpr std::size_t kSize = 68;
constexpr std::size_t kPortInfoAt = 4;
constexpr Component kLid{{0, 16}, 0};
constexpr Component kPortNumber{{16, 8}, 1};
constexpr Component kOptions{{24, 8}, 2};
constexpr Component kCapabilities{{192, 32}, 7};
constexpr Component kCapabilities2{{512, 16}, 53};
}  // namespace port_info_record

}  // namespace weft
