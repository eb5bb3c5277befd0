#pragma once

#include <vector>

#include "base/task.hpp"

namespace weft {

/// Runs tasks side by side, until the last has ended.
inline Task run_together(Scheduler& scheduler, std::vector<Task> tasks) {
    Wakeup wakeup(scheduler);
    std::size_t left = tasks.size();
    const auto count = [&](Task& task) -> Task {
        co_await task;
        --left;
        wakeup.wake();
    };
    std::vector<Task> counted;
    counted.reserve(tasks.size());
    for (Task& task : tasks) counted.push_back(count(task));
    for (Task& task : counted) task.start();
    while (left > 0) co_await wakeup.sleep();
}

}  // namespace weft
