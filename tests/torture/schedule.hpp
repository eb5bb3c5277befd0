#pragma once

#include <cstdint>
#include <string>

namespace weft {

struct ScheduleOptions {
    /// Forwarding blocks take effect in random order, so that the checks fail.
    bool breaks_order = false;
    /// One switch after another refuses, loses or forgets the Sets of its multicast table.
    bool has_sick_switch = false;
};

struct ScheduleResult {
    /// The fabric, engine and number of managers.
    std::string setting;
    /// Empty if all went well.
    std::string failure;
    unsigned checks = 0;
    bool saw_overtaken_set = false;
};

/// Plays the faults that `seed` stands for, lets the fabric come to rest, and judges it.
ScheduleResult play_schedule(std::uint64_t seed, const ScheduleOptions& options);

}  // namespace weft
