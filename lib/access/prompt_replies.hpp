#pragma once

#include "access/context.hpp"
#include "base/task.hpp"

namespace weft {

/// Awaits a batch for as long as SMPs flow, and not until those to silent devices have timed out. For work that a
/// sweep will make up for. The batch must be destroyed afterwards.
inline Task await_prompt_replies(const SweepContext& context, const Batch& batch) {
    const Duration patience = std::chrono::milliseconds(context.settings->transaction_timeout) / 2;
    const auto sent = [&context] { return context.smps.counters().gets + context.smps.counters().sets; };
    std::uint64_t sent_before = sent();
    // Counted in steps, so that a stall of our own is not held against the devices.
    constexpr Duration kStep = 250us;
    for (Duration quiet{}; !batch.idle() && quiet < patience; quiet += kStep) {
        Pause pause(context.scheduler, kStep);
        co_await pause;
        if (sent() != sent_before) quiet = {};
        sent_before = sent();
    }
}

}  // namespace weft
