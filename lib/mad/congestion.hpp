// The congestion control class. libibmad has the fields, which count from the start of the data.
#pragma once

#include "mad/mad.hpp"

namespace weft::congestion {

constexpr std::size_t kDataAt = IB_CC_DATA_OFFS;
using Data = WireBytes<IB_CC_DATA_SZ>;

constexpr unsigned kEntriesPerBlock = 64;
/// Where the entries of CACongestionSetting and of the table start.
constexpr unsigned kEntriesAt = 4;
constexpr unsigned kAdapterEntrySize = 8;
constexpr BitField table_entry(unsigned index) { return {kEntriesAt * 8 + 16 * index, 16}; }

inline Data data_of(const Mad& mad) {
    Data data;
    std::copy_n(mad.bytes.begin() + kDataAt, data.bytes.size(), data.bytes.begin());
    return data;
}

inline void put_data(Mad& mad, const Data& data) {
    std::copy(data.bytes.begin(), data.bytes.end(), mad.bytes.begin() + kDataAt);
}

}  // namespace weft::congestion
