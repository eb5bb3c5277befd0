#pragma once

#include <algorithm>
#include <array>

#include "base/scheduler.hpp"

namespace weft::sa {

/// How long requests took from their arrival to their answer.
struct Latencies {
    static constexpr std::array<Duration, 6> kBounds{100us, 1ms, 10ms, 100ms, 1s, 5s};

    /// Those up to each bound and above the one before, then those above the last.
    std::array<std::uint64_t, kBounds.size() + 1> counts{};
    Duration total{};

    void add(Duration taken) {
        ++counts.at(std::ranges::lower_bound(kBounds, taken) - kBounds.begin());
        total += taken;
    }
};

}  // namespace weft::sa
