#pragma once

#include <bitset>

#include "mad/constants.hpp"

namespace weft::sim {

/// One entry of the AR LFT. Zeros are not "no route": they name port 0 and group 0.
struct AdaptiveEntry {
    enum class State : std::uint8_t { bounded, free, fixed, hashed };

    State state = State::bounded;
    std::uint8_t port = 0;
    std::uint16_t group = 0;

    bool operator==(const AdaptiveEntry&) const = default;
};

/// What a switch holds for adaptive routing, and loses with the power.
struct AdaptiveTables {
    // The fields of ARInfo that can be written.
    bool is_enabled = false;
    bool has_fast_recovery = false;
    bool sends_notifications = false;
    /// The bits of byte 22.
    std::uint8_t hashing = 0;
    bool has_no_fallback = false;
    bool is_by_sl = false;
    std::uint16_t sl_mask = 0;
    /// Bits 0 to 3 are UD, RC, UC and DC.
    std::uint8_t excluded_transports = 0;
    /// 0 until written: as many as the switch supports.
    unsigned sub_groups = 0;
    unsigned group_top = 0;
    std::uint32_t ageing_time = 0;

    /// A bit for each port, by the number of the mask. Both tables end where nothing has been written.
    std::vector<std::bitset<256>> masks;
    std::vector<AdaptiveEntry> entries;

    bool is_on() const { return is_enabled || hashing != 0; }
};

/// What a model of switch offers.
struct AdaptiveAbilities {
    unsigned masks = 2048;
    unsigned sub_groups = 1;
    unsigned version = 2;
    bool by_sl = true;
    bool by_transport = true;
    bool fast_recovery = true;
    bool notifications = false;
};

}  // namespace weft::sim
