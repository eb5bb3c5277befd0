#pragma once

#include "manager/role.hpp"
#include "perf/collector.hpp"
#include "perf/link_words.hpp"

namespace weft {

/// Has the counters read, reports what they show, and drains links that pass `drain_error_rate`.
class CounterWatch {
public:
    explicit CounterWatch(const Services& services)
        : services_(services), collector_(services.context.scheduler, services.gmps, [this] { end_round(); }) {}

    /// After each new snapshot.
    void follow() { collector_.follow(services_.publisher.snapshot(), services_.context.settings); }
    const std::shared_ptr<const perf::Readings>& readings() const { return collector_.readings(); }

private:
    void end_round();
    void review();
    void report_congestion(const Fabric& fabric, Duration round);
    void drain_worst_link(const std::vector<perf::LinkErrors>& links, Duration round);

    const Services& services_;
    perf::Collector collector_;
};

}  // namespace weft
