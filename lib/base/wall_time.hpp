#pragma once

#include <chrono>

namespace weft {

/// A date, for operators. It may step, so nothing is timed by it.
using WallTime = std::chrono::sys_time<std::chrono::milliseconds>;

inline WallTime wall_now() { return std::chrono::floor<std::chrono::milliseconds>(std::chrono::system_clock::now()); }
/// As JSON has it: since 1970.
inline double in_seconds(WallTime time) { return std::chrono::duration<double>(time.time_since_epoch()).count(); }

}  // namespace weft
