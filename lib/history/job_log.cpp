#include "history/job_log.hpp"

#include "history/compression.hpp"

namespace weft::history {

auto fields_of(Layout /*layout*/, Is<policy::JobHost> auto& host) { return std::tie(host.name, host.ports); }

namespace {

constexpr std::size_t kMostEndedInMoment = 256;
constexpr std::size_t kMostEndedHostsInMoment = 16384;

auto job_fields(Is<policy::Job> auto& job) { return std::tie(job.route, job.hosts, job.writer, job.number); }

/// The row has id, started, ended and data.
policy::Job job_in(const Sql& row) {
    policy::Job job{.id = row.text(0), .started = row.time(1)};
    if (!row.is_null(2)) job.ended = std::max(job.started, row.time(2));
    Unpacker(decompress(row.blob(3))).get(job_fields(job));
    expect(job.route <= policy::JobRoute::all_to_all, "route");
    return job;
}

std::vector<policy::JobPtr> jobs_in(Sql rows) {
    std::vector<policy::JobPtr> jobs;
    while (rows.next()) jobs.push_back(std::make_shared<const policy::Job>(job_in(rows)));
    return jobs;
}

}  // namespace

std::vector<policy::JobPtr> read_jobs(const Database& database, Period period, std::size_t most) {
    return jobs_in({database,
                    "SELECT id, started, ended, data FROM jobs WHERE rowid IN (SELECT rowid FROM jobs "
                    "WHERE (ended IS NULL OR ended >= ?) AND started <= ? ORDER BY started DESC LIMIT ?) "
                    "ORDER BY started, id",
                    period.since, period.until, std::min<std::size_t>(most, INT64_MAX)});
}

std::vector<policy::JobPtr> read_runs(const Database& database, const std::string& id) {
    return jobs_in({database, "SELECT id, started, ended, data FROM jobs WHERE id = ? ORDER BY started", id});
}

policy::Jobs read_jobs_at(const Database& database, WallTime moment) {
    policy::Jobs jobs;
    const auto add = [&](const Sql& row) {
        const auto job = std::make_shared<policy::Job>(job_in(row));
        if (job->ended > moment) job->ended.reset();
        jobs.all.emplace(std::pair{job->started, job->id}, job);
        return job->hosts.size();
    };
    Sql running(database,
                "SELECT id, started, ended, data FROM jobs WHERE (ended IS NULL OR ended > ?1) AND started <= ?1",
                moment);
    while (running.next()) add(running);
    Sql ended(database, "SELECT id, started, ended, data FROM jobs WHERE ended <= ? ORDER BY ended DESC LIMIT ?",
              moment, kMostEndedInMoment);
    for (std::size_t hosts = 0; hosts < kMostEndedHostsInMoment && ended.next();) hosts += add(ended);
    return jobs;
}

JobLog::JobLog(Database& database) : database_(database) {
    const auto running = std::make_shared<policy::Jobs>();
    for (Sql rows(database, "SELECT started, id FROM jobs WHERE ended IS NULL"); rows.next();)
        running->all[{rows.time(0), rows.text(1)}] = nullptr;
    last_ = running;
}

void JobLog::add(const std::shared_ptr<const policy::Jobs>& jobs, const Timeline& timeline) {
    if (!jobs || jobs == last_) return;
    Sql put(database_,
            "INSERT INTO jobs VALUES (?1, ?2, ?3, ?4, ?5) ON CONFLICT (id, started) "
            "DO UPDATE SET ended = ?3, tick = ?4, data = ?5 WHERE ended IS NOT ?3 OR data IS NOT ?5");
    for (const auto& [key, job] : jobs->all) {
        const auto known = last_->all.find(key);
        if (known != last_->all.end() && known->second == job) continue;
        put.with(job->id, job->started, job->ended, timeline.tick(), compress(packed(job_fields(*job)))).run();
    }
    Sql end(database_,
            "UPDATE jobs SET ended = max(started, ?), tick = ? WHERE started = ? AND id = ? AND ended IS NULL");
    for (const auto& [key, job] : last_->all)
        if (!jobs->all.contains(key)) end.with(timeline.time(), timeline.tick(), key.first, key.second).run();
    last_ = jobs;
}

}  // namespace weft::history
