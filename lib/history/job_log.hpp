// The table of jobs, with a row for each run of one.
#pragma once

#include "history/timeline.hpp"

namespace weft::history {

std::vector<policy::JobPtr> read_jobs(const Database& database, Period period, std::size_t most);
std::vector<policy::JobPtr> read_runs(const Database& database, const std::string& id);
/// Those that were running, without their ends, and the last that had ended.
policy::Jobs read_jobs_at(const Database& database, WallTime moment);

class JobLog {
public:
    explicit JobLog(Database& database);

    /// A job that is no longer listed, although it was never seen to end, ends now.
    void add(const std::shared_ptr<const policy::Jobs>& jobs, const Timeline& timeline);

private:
    Database& database_;
    /// What the table is known to have. At first the jobs that were running, as null.
    std::shared_ptr<const policy::Jobs> last_;
};

}  // namespace weft::history
