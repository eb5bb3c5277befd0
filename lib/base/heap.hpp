#pragma once

#include <malloc.h>

#include <chrono>

namespace weft {

/// Call it after work off the loop. Each thread has a heap of its own, which would keep the scratch memory of a
/// routing from all the others.
inline void release_heap_if_long(std::chrono::nanoseconds work_time) {
    if (work_time > std::chrono::milliseconds(100)) malloc_trim(0);
}

}  // namespace weft
