#pragma once

#include "tests/torture/tally.hpp"

namespace weft::torture {

/// Plays the faults and orders that `seed` stands for, lets the fabric come to rest, and judges it. Returns the setting
/// and what went wrong, or nothing. With `breaks_order`, LFT blocks take effect in random order.
std::string play_schedule(std::uint64_t seed, bool breaks_order, Tally& tally);

}  // namespace weft::torture
