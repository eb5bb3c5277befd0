#pragma once

#include "tests/torture/setting.hpp"
#include "tests/torture/tally.hpp"

namespace weft::torture {

/// Plays the faults and orders that `seed` stands for, lets the fabric come to rest, and judges it. Returns the setting
/// and what went wrong, or nothing.
std::string play_schedule(std::uint64_t seed, const Wishes& wishes, Tally& tally);

}  // namespace weft::torture
