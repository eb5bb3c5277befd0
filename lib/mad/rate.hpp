// Link widths and speeds, and the rate codes by which the SA names their products.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "mad/attribute.hpp"

namespace weft {

enum class Speed : std::uint8_t { sdr, ddr, qdr, fdr10, fdr, edr, hdr, ndr, xdr };

namespace capability {
/// In CapabilityMask2.
constexpr std::uint32_t kExtendedSpeeds2 = 1U << 11;
constexpr std::uint32_t kXdr = 1U << 12;
}  // namespace capability

struct LinkRate {
    std::uint8_t lanes = 4;
    Speed speed = Speed::sdr;

    /// What a port's PortInfo shows. FDR10 looks like QDR there, and only a vendor attribute tells.
    static LinkRate of(const Attribute& port_info, bool has_extended_speeds, bool fdr10);
    /// From text such as `4xHDR`, in any letter case.
    static std::optional<LinkRate> parse(std::string_view text);

    /// Sets the active, enabled and supported widths and speeds.
    void store(Attribute& port_info) const;
    /// The nominal rate, as the SA counts it.
    unsigned mbps() const;
    std::string text() const;
    bool operator==(const LinkRate&) const = default;
};

/// The bit of the widest among these bits of a width field, or 0 if there is none.
unsigned widest_width(unsigned widths);

/// The rate that a code stands for, or 0 for an unknown code. Codes are not in order of speed.
unsigned rate_code_mbps(unsigned code);
/// The fastest code, among those up to `newest_code`, that does not overstate `mbps`; 0 if there is none.
unsigned rate_code(unsigned mbps, unsigned newest_code = 63);
/// The newest rate code that a port with this CapabilityMask2 understands.
unsigned newest_rate_code(std::uint32_t capabilities2);

}  // namespace weft
