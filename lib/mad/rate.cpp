#include "mad/rate.hpp"

#include <bit>

#include "base/text.hpp"
#include "mad/xdr.hpp"

namespace weft {
namespace {

struct SpeedFacts {
    std::string_view name;
    unsigned lane_mbps;
    unsigned base_bit;
    unsigned extended_bit;
};
constexpr std::array<SpeedFacts, 9> kSpeeds{{{"SDR", 2500, 1, 0},
                                             {"DDR", 5000, 2, 0},
                                             {"QDR", 10000, 4, 0},
                                             {"FDR10", 10000, 4, 0},
                                             {"FDR", 14000, 4, 1},
                                             {"EDR", 25000, 4, 2},
                                             {"HDR", 50000, 4, 4},
                                             {"NDR", 100000, 4, 8},
                                             {"XDR", 200000, 4, 8}}};

/// By the position of their bit in the width fields.
constexpr std::array<std::uint8_t, 5> kLanes{1, 4, 8, 12, 2};

constexpr std::array<unsigned, 27> kMbpsByCode{
    0,      0,     2500,   10000,  30000,  5000,  20000, 40000,  60000,  80000,  120000,  14000,   56000,  112000,
    168000, 25000, 100000, 200000, 300000, 28000, 50000, 400000, 600000, 800000, 1200000, 1600000, 2400000};

const SpeedFacts& facts(Speed speed) { return kSpeeds.at(static_cast<std::size_t>(speed)); }
unsigned and_all_below(unsigned bit) { return bit ? bit * 2 - 1 : 0; }

}  // namespace

LinkRate LinkRate::of(const Attribute& port_info, bool has_extended_speeds, bool fdr10) {
    const unsigned width = std::countr_zero(port_info[IB_PORT_LINK_WIDTH_ACTIVE_F]);
    const unsigned extended = has_extended_speeds ? port_info[IB_PORT_LINK_SPEED_EXT_ACTIVE_F] : 0;
    const unsigned base = port_info[IB_PORT_LINK_SPEED_ACTIVE_F];
    LinkRate rate{width < kLanes.size() ? kLanes.at(width) : std::uint8_t{1}, Speed::sdr};
    if (has_extended_speeds && speed2::kActive.read(port_info.bytes) != 0)
        rate.speed = Speed::xdr;
    else if (extended)
        rate.speed = static_cast<Speed>(static_cast<unsigned>(Speed::fdr10) + std::bit_width(extended));
    else if (base >= 4)
        rate.speed = fdr10 ? Speed::fdr10 : Speed::qdr;
    else if (base >= 2)
        rate.speed = Speed::ddr;
    return rate;
}

std::optional<LinkRate> LinkRate::parse(std::string_view text) {
    const std::string lower = lower_case(text);
    const std::size_t times = lower.find('x');
    const auto lanes = parse_number(lower.substr(0, times), 10);
    if (times == std::string::npos || !lanes || std::ranges::find(kLanes, *lanes) == kLanes.end()) return std::nullopt;
    for (std::size_t speed = 0; speed < kSpeeds.size(); ++speed) {
        if (lower_case(kSpeeds.at(speed).name) == lower.substr(times + 1))
            return LinkRate{static_cast<std::uint8_t>(*lanes), static_cast<Speed>(speed)};
    }
    return std::nullopt;
}

void LinkRate::store(Attribute& port_info) const {
    const unsigned width = 1U << (std::ranges::find(kLanes, lanes) - kLanes.begin());
    port_info.set(IB_PORT_LINK_WIDTH_ACTIVE_F, width);
    port_info.set(IB_PORT_LINK_SPEED_ACTIVE_F, facts(speed).base_bit);
    port_info.set(IB_PORT_LINK_SPEED_EXT_ACTIVE_F, facts(speed).extended_bit);
    for (const auto field : {IB_PORT_LINK_WIDTH_SUPPORTED_F, IB_PORT_LINK_WIDTH_ENABLED_F})
        port_info.set(field, width | 1);
    for (const auto field : {IB_PORT_LINK_SPEED_SUPPORTED_F, IB_PORT_LINK_SPEED_ENABLED_F})
        port_info.set(field, and_all_below(facts(speed).base_bit));
    for (const auto field : {IB_PORT_LINK_SPEED_EXT_SUPPORTED_F, IB_PORT_LINK_SPEED_EXT_ENABLED_F})
        port_info.set(field, and_all_below(facts(speed).extended_bit));
    for (const BitField field : {speed2::kActive, speed2::kSupported, speed2::kEnabled})
        field.write(port_info.bytes, speed == Speed::xdr ? speed2::kXdr : 0);
}

unsigned LinkRate::mbps() const { return lanes * facts(speed).lane_mbps; }

std::string LinkRate::text() const { return fmt::format("{}x{}", lanes, facts(speed).name); }

unsigned widest_width(unsigned widths) {
    // 12x, 8x, 4x, 2x and 1x.
    for (const unsigned bit : {8U, 4U, 2U, 16U, 1U})
        if (widths & bit) return bit;
    return 0;
}

unsigned rate_code_mbps(unsigned code) { return code < kMbpsByCode.size() ? kMbpsByCode.at(code) : 0; }

unsigned rate_code(unsigned mbps, unsigned newest_code) {
    unsigned best = 0;
    for (unsigned code = 0; code < kMbpsByCode.size() && code <= newest_code; ++code)
        if (kMbpsByCode.at(code) <= mbps && kMbpsByCode.at(code) > kMbpsByCode.at(best)) best = code;
    return best;
}

unsigned newest_rate_code(std::uint32_t capabilities2) {
    if (capabilities2 & capability::kXdr) return 26;
    if (capabilities2 & capability::kNdr) return 24;
    if (capabilities2 & capability::kHdr) return 22;
    return capabilities2 & capability::kWidth2x ? 20 : 18;
}

}  // namespace weft
