// The jobs that a batch system has told us of.
#pragma once

#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "base/wall_time.hpp"
#include "mad/constants.hpp"

namespace weft::policy {

/// The traffic that the routes to a job's hosts are chosen for.
enum class JobRoute : std::uint8_t { none, ring, all_to_all };

/// "none", "ring" or "all-to-all"
const char* word_for(JobRoute route);
std::optional<JobRoute> parse_job_route(std::string_view word);

struct JobHost {
    /// As the list gave it.
    std::string name;
    /// Port GUIDs, rail by rail. Empty for a host that has never been seen.
    std::vector<Guid> ports;

    bool operator==(const JobHost&) const = default;
};

struct Job {
    /// Any text. A batch system may use it again once the job has ended.
    std::string id;
    /// In the order of the list.
    std::vector<JobHost> hosts;
    JobRoute route = JobRoute::none;
    WallTime started;
    std::optional<WallTime> ended;
    /// Which run of which manager was told of it, and that run's count of jobs then.
    std::uint64_t writer = 0;
    std::uint64_t number = 0;

    bool operator==(const Job&) const = default;
};

using JobPtr = std::shared_ptr<const Job>;

/// Those that run, and the last that have ended. The history has the earlier ones.
struct Jobs {
    static constexpr std::size_t kMostRunning = 16384;

    /// By start and ID, so the oldest is first. A job that has not changed keeps its pointer.
    std::map<std::pair<WallTime, std::string>, JobPtr> all;
    /// By writer, the highest number. A job that has been seen and is not in `all` has ended long ago.
    std::map<std::uint64_t, std::uint64_t> seen;

    /// Null if none with this ID is running.
    JobPtr running(std::string_view id) const;
    /// Those that are running and have a `route`, the oldest first.
    std::vector<JobPtr> routed() const;
    /// Whether the record would stay within its limits.
    bool has_room_for(const Job& job) const;
    /// It ends a running job with the same ID.
    void start(Job job, std::uint64_t writer = 1);
    void end(std::string_view id, WallTime time);
    /// Takes the starts and ends that another manager has been told of.
    void merge(const Jobs& other);
    /// The same for two managers that know of the same starts and ends. It is 0 until there has been a job.
    std::uint64_t digest() const;

    bool operator==(const Jobs&) const = default;
};

}  // namespace weft::policy
