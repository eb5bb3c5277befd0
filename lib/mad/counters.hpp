// The performance management class. libibmad has the fields, which count from the start of the data.
#pragma once

#include <string_view>

#include "mad/mad.hpp"
#include "mad/rate.hpp"

namespace weft::perf {

using Data = WireBytes<IB_PC_DATA_SZ>;
constexpr std::uint16_t kRedirect = 0x02;
/// Bits of ClassPortInfo's CapabilityMask. Either of the first two says that the data counters have 64 bits.
constexpr unsigned kHasWideCounters = 1U << 9 | 1U << 10;
constexpr unsigned kHasXmitWait = 1U << 12;
/// A bit of CapabilityMask2: the errors and XmitWait have 64 bits too.
constexpr unsigned kHasAllWide = 1U << 1;
/// The data counters count in these units.
constexpr unsigned kBytesPerWord = 4;

struct Counter {
    /// For JSON and metrics.
    std::string_view key;
    std::string_view words;
    MAD_FIELDS field;
    unsigned bits;
    /// In PortCountersExtended.
    MAD_FIELDS wide_field;
};

/// In the order of the bits of CounterSelect and then CounterSelect2.
constexpr std::array kCounters{
    Counter{"symbol_errors", "symbol errors", IB_PC_ERR_SYM_F, 16, IB_PC_EXT_ERR_SYM_F},
    Counter{"link_recoveries", "link recoveries", IB_PC_LINK_RECOVERS_F, 8, IB_PC_EXT_LINK_RECOVERS_F},
    Counter{"link_downs", "link downs", IB_PC_LINK_DOWNED_F, 8, IB_PC_EXT_LINK_DOWNED_F},
    Counter{"receive_errors", "receive errors", IB_PC_ERR_RCV_F, 16, IB_PC_EXT_ERR_RCV_F},
    Counter{"remote_physical_errors", "packets marked bad elsewhere", IB_PC_ERR_PHYSRCV_F, 16, IB_PC_EXT_ERR_PHYSRCV_F},
    Counter{"switch_relay_errors", "packets without a route", IB_PC_ERR_SWITCH_REL_F, 16, IB_PC_EXT_ERR_SWITCH_REL_F},
    Counter{"transmit_discards", "discards", IB_PC_XMT_DISCARDS_F, 16, IB_PC_EXT_XMT_DISCARDS_F},
    Counter{"transmit_constraint_errors", "P_Key violations out", IB_PC_ERR_XMTCONSTR_F, 8, IB_PC_EXT_ERR_XMTCONSTR_F},
    Counter{"receive_constraint_errors", "P_Key violations in", IB_PC_ERR_RCVCONSTR_F, 8, IB_PC_EXT_ERR_RCVCONSTR_F},
    Counter{"link_integrity_errors", "link integrity errors", IB_PC_ERR_LOCALINTEG_F, 4, IB_PC_EXT_ERR_LOCALINTEG_F},
    Counter{"buffer_overruns", "buffer overruns", IB_PC_ERR_EXCESS_OVR_F, 4, IB_PC_EXT_ERR_EXCESS_OVR_F},
    Counter{"vl15_drops", "dropped SMPs", IB_PC_VL15_DROPPED_F, 16, IB_PC_EXT_VL15_DROPPED_F},
    Counter{"transmit_words", "words sent", IB_PC_XMT_BYTES_F, 32, IB_PC_EXT_XMT_BYTES_F},
    Counter{"receive_words", "words received", IB_PC_RCV_BYTES_F, 32, IB_PC_EXT_RCV_BYTES_F},
    Counter{"transmit_packets", "packets sent", IB_PC_XMT_PKTS_F, 32, IB_PC_EXT_XMT_PKTS_F},
    Counter{"receive_packets", "packets received", IB_PC_RCV_PKTS_F, 32, IB_PC_EXT_RCV_PKTS_F},
    Counter{"transmit_wait", "ticks of waiting for credits", IB_PC_XMT_WAIT_F, 32, IB_PC_EXT_XMT_WAIT_F},
};

/// Indexes of `kCounters`. The errors come first.
enum Index : unsigned {
    kSymbolErrors = 0,
    kRecoveries = 1,
    kLinkDowns = 2,
    kReceiveErrors = 3,
    kIntegrityErrors = 9,
    kErrorCounters = 12,
    kSentWords = 12,
    kReceivedWords,
    kSentPackets,
    kReceivedPackets,
    kWait,
};

/// Sets of counters, as CounterSelect bits.
constexpr std::uint32_t kDataCounters = 0xf << kSentWords;
constexpr std::uint32_t kAllCounters = (1U << kCounters.size()) - 1;

/// The most that the data counters of a link can show. Up to QDR, a fifth of the bits go to the line code.
inline double data_bytes_per_second(LinkRate rate) {
    return rate.mbps() * (rate.speed <= Speed::qdr ? 0.8 : 1) * 1e6 / 8;
}

using Counts = std::array<std::uint64_t, kCounters.size()>;

constexpr std::uint64_t ceiling(const Counter& counter) { return (std::uint64_t{1} << counter.bits) - 1; }

/// Those that speak of a bad cable.
inline std::uint64_t cable_errors(const Counts& counts) {
    return counts[kSymbolErrors] + counts[kRecoveries] + counts[kReceiveErrors] + counts[kIntegrityErrors];
}

inline Data data_of(const Mad& mad) {
    Data data;
    std::copy_n(mad.bytes.begin() + IB_PC_DATA_OFFS, data.bytes.size(), data.bytes.begin());
    return data;
}

inline void put_data(Mad& mad, const Data& data) {
    std::copy(data.bytes.begin(), data.bytes.end(), mad.bytes.begin() + IB_PC_DATA_OFFS);
}

}  // namespace weft::perf
