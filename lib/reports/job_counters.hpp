// What the ports of a job's links counted in its time.
#pragma once

#include "reports/job_course.hpp"

namespace weft::control {

class JobCounters {
public:
    JobCounters(const JobCourse& course, history::CounterSums sums) : course_(course), sums_(std::move(sums)) {}

    const history::Period& period() const { return sums_.period; }
    /// Each is by end.
    Json sent_bytes(const CableEnds& cable) const;
    Json wait(const CableEnds& cable) const;
    Json traffic() const;
    /// Those of rounds in which the link carried the job, the worst link first.
    Json errors(const history::Reader& reader, history::Period period) const;

private:
    const perf::Counts& counts(Place place) const;
    /// The far end tells it too, for an adapter that is not read.
    std::uint64_t bytes_from(Place near, Place far) const;

    const JobCourse& course_;
    history::CounterSums sums_;
};

/// With "name", "from" and "to", as in `links`.
Json job_link_ends(const CableEnds& cable, const JobLink& link);

}  // namespace weft::control
