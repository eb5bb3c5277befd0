#pragma once

#include "access/context.hpp"

namespace weft {

/// Has the whole fabric checked on any sign of another writer, and keeps the problem on show.
///
/// Checks go on until one finds nothing, ever further apart. Signs on hosts' own ports back off by themselves, so that
/// a host that keeps changing its port does not put off the check for a sign on a switch.
class DriftWatch {
public:
    DriftWatch(Scheduler& scheduler, EventSink& events, Action check)
        : scheduler_(scheduler),
          events_(events),
          check_(std::move(check)),
          on_hosts_(scheduler),
          elsewhere_(scheduler) {}

    /// Calls `check` now, unless the last check is too recent.
    void note(const std::vector<Drift>& signs);
    /// For a sign after which everything is read anyway.
    void report(const Drift& sign);
    void clear();
    /// Empty after an hour without a sign.
    Problem problem() const;

private:
    struct BackOff {
        explicit BackOff(Scheduler& scheduler) : timer(scheduler) {}
        Timer timer;
        Time last_check{};
        Duration pause{};
    };

    void schedule(BackOff& back_off, const Drift& sign);

    Scheduler& scheduler_;
    EventSink& events_;
    Action check_;
    BackOff on_hosts_;
    BackOff elsewhere_;
    Drift latest_;
    std::size_t count_ = 0;
    Time latest_at_{};
};

}  // namespace weft
