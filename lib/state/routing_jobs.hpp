// The entries that have been moved for jobs, in a form that outlasts the numbers of a network, and the manager.
#pragma once

#include <string>
#include <vector>

#include "base/wall_time.hpp"
#include "mad/constants.hpp"

namespace weft {

struct JobRouteRecord {
    struct Entry {
        Guid switch_guid = 0;
        Lid lid = 0;
        std::uint8_t port = 0;
        std::uint8_t engine_port = 0;

        auto operator<=>(const Entry&) const = default;
    };

    /// These two name the job.
    std::string id;
    WallTime started;
    /// A hash of the links and the job's ports that the routes were chosen for, or 0 if they are to be chosen again.
    std::uint64_t terms = 0;
    /// As in `JobRoutes::Outcome`.
    std::uint32_t worst_link_before = 0;
    std::uint32_t worst_link = 0;
    std::string refusal;
    /// In order.
    std::vector<Entry> entries;

    bool operator==(const JobRouteRecord&) const = default;
};

struct JobRouteRecords {
    std::vector<JobRouteRecord> jobs;
    /// Those that the switches may still hold, although no job wants them.
    std::vector<JobRouteRecord::Entry> leftovers;

    bool operator==(const JobRouteRecords&) const = default;
};

}  // namespace weft
