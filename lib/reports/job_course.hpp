// What became of a job's links while it ran. The subnet is looked at again at each recorded change, and a cable or
// switch that has gone is a fault of the job if the routes of the look before gave it the job's traffic.
#pragma once

#include "reports/outages.hpp"

namespace weft::control {

struct JobLink {
    std::string name;
    /// Of the nodes at its ends.
    std::array<std::string, 2> node_names;
    std::array<bool, 2> is_switch{};
    /// When it could carry the job's traffic, in order. The last is open if it still could at the last look.
    std::vector<history::Period> used;

    bool is_in_use() const { return used.back().until == WallTime::max(); }
    bool was_used_in(history::Period period) const;
};

struct JobFault {
    WallTime time;
    /// When the cable or switch was back, if that was in the job's time.
    std::optional<WallTime> until;
    std::string kind;
    std::string text;
    /// With the names of their nodes. A whole switch is its port 0.
    std::vector<std::pair<Place, std::string>> ends;
};

struct JobCourse {
    std::map<CableEnds, JobLink> links;
    /// The oldest first.
    std::vector<JobFault> faults;
    /// Of the last look. Null if there was none.
    std::shared_ptr<const Snapshot> snapshot;
    /// What could not be known, in sentences.
    std::vector<std::string> notes;
};

/// From the history of `status`, and for a job that is running also from `status` itself.
JobCourse recorded_course(const Status& status, const policy::Job& job, history::Period period);
/// From `status` alone, so it has no faults.
JobCourse present_course(const Status& status, const policy::Job& job);

}  // namespace weft::control
