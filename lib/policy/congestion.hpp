// The `cc_*` settings, as the numbers that go on the wire.
#pragma once

#include <array>
#include <cstdint>
#include <vector>

namespace weft::policy {

struct Congestion {
    /// A bit for each port. The last byte has ports 7 to 0.
    using PortMask = std::array<std::uint8_t, 32>;
    using BySl = std::array<unsigned, 16>;
    static constexpr std::size_t kLongestTable = 128 * std::size_t{64};

    unsigned switch_control_map = 0;
    PortMask victim_mask{};
    PortMask credit_mask{};
    unsigned threshold = 0;
    unsigned packet_size = 0;
    unsigned starvation_threshold = 0;
    /// Like an entry of `table`.
    unsigned starvation_return_delay = 0;
    unsigned marking_rate = 0;

    unsigned port_control = 0;
    unsigned adapter_control_map = 0;
    BySl ccti_timer{};
    BySl ccti_increase{};
    BySl trigger_threshold{};
    BySl ccti_min{};
    /// Each has a shift in its top 2 bits, and a multiplier in the other 14.
    std::vector<std::uint16_t> table;
};

}  // namespace weft::policy
