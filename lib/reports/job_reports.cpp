#include "reports/job_reports.hpp"

#include "model/hosts.hpp"
#include "plan/job_routes.hpp"
#include "reports/job_counters.hpp"
#include "reports/job_hosts.hpp"
#include "reports/job_links.hpp"
#include "reports/past_status.hpp"

namespace weft::control {
namespace {

constexpr std::size_t kMostJobsListed = policy::Jobs::kMostRunning;

/// The runs that a status and its history know of, as they stood at one moment.
class JobRuns {
public:
    explicit JobRuns(const Request& request)
        : now_(request.status.is_past ? request.moment("at").value_or(request.status.time) : request.status.time),
          is_past_(request.status.is_past) {}

    /// Of two records of one run, the one with an end counts.
    void add(policy::JobPtr job) {
        if (is_past_ && job->started > now_) {
            next_start_ = std::min(next_start_.value_or(job->started), job->started);
            return;
        }
        if (is_past_ && job->ended > now_) {
            policy::Job running = *job;
            running.ended.reset();
            job = std::make_shared<const policy::Job>(std::move(running));
        }
        policy::JobPtr& known = runs_[{job->started, job->id}];
        if (!known || !known->ended) known = std::move(job);
    }

    /// The oldest first.
    std::vector<policy::JobPtr> all() const {
        std::vector<policy::JobPtr> jobs;
        jobs.reserve(runs_.size());
        for (const auto& [key, job] : runs_) jobs.push_back(job);
        return jobs;
    }

    /// Of the runs that began after that moment.
    std::optional<WallTime> next_start() const { return next_start_; }

    history::Period period_of(const policy::Job& job) const {
        return {job.started, job.ended.value_or(std::max(now_, job.started))};
    }

private:
    WallTime now_;
    bool is_past_;
    std::optional<WallTime> next_start_;
    std::map<std::pair<WallTime, std::string>, policy::JobPtr> runs_;
};

std::vector<policy::JobPtr> jobs_in_state(const Status& status) {
    std::vector<policy::JobPtr> jobs;
    if (!status.jobs) return jobs;
    for (const auto& [key, job] : status.jobs->all) jobs.push_back(job);
    return jobs;
}

Json job_times(const policy::Job& job) {
    return {{"id", job.id}, {"started", in_seconds(job.started)}, {"ended", time_or_null(job.ended)}};
}

/// `snapshot` tells which hosts are dead, and may be null.
Json job_summary(const Status& status, const policy::Job& job, const Snapshot* snapshot) {
    std::vector<std::string> names;
    std::vector<std::string> dead;
    for (const policy::JobHost& host : job.hosts) {
        names.push_back(printable(host.name));
        if (snapshot && host_state(*snapshot, host) != HostState::up) dead.push_back(names.back());
    }
    Json summary = job_times(job);
    summary["route"] = word_for(job.route);
    summary["host_count"] = names.size();
    summary["hostlist"] = compress_hostlist(names);
    summary["dead_hosts"] = dead;
    summary["routes"] = job_routes_report(status, job);
    return summary;
}

Json job_port_report(Guid guid, const Snapshot* snapshot) {
    const PortRef port = snapshot ? snapshot->by_guid(guid) : PortRef{};
    Json entry = object_with_room(4);
    entry["guid"] = guid_text(guid);
    entry["node_guid"] = port ? Json(guid_text(snapshot->fabric()[port.node].guid)) : Json();
    entry["port"] = port ? Json(port.number) : Json();
    entry["up"] = port && running_port(*snapshot, guid);
    return entry;
}

Json job_hosts_report(const policy::Job& job, const Snapshot* snapshot) {
    Json hosts = Json::array();
    for (const policy::JobHost& host : job.hosts) {
        Json& entry = hosts.emplace_back(object_with_room(3));
        entry["name"] = printable(host.name);
        entry["state"] = word_for(snapshot ? host_state(*snapshot, host) : HostState::unknown);
        entry["ports"] = Json::array();
        for (const Guid guid : host.ports)
            if (guid != 0) entry["ports"].push_back(job_port_report(guid, snapshot));
    }
    return hosts;
}

Json job_links_report(const JobCourse& course, const std::optional<JobCounters>& counters) {
    Json links = Json::array();
    for (const auto& [cable, link] : course.links) {
        Json& entry = links.emplace_back(job_link_ends(cable, link));
        entry["is_trunk"] = link.is_switch[0] && link.is_switch[1];
        entry["in_use"] = link.is_in_use();
        entry["sent_bytes"] = counters ? counters->sent_bytes(cable) : Json();
        entry["wait"] = counters ? counters->wait(cable) : Json();
    }
    return links;
}

Json job_faults_report(const JobCourse& course) {
    Json faults = Json::array();
    for (const JobFault& fault : course.faults) {
        Json ends = Json::array();
        for (const auto& [place, name] : fault.ends) ends.push_back(named_place(place, name));
        faults.push_back({{"time", in_seconds(fault.time)},
                          {"until", time_or_null(fault.until)},
                          {"kind", fault.kind},
                          {"text", fault.text},
                          {"ends", std::move(ends)}});
    }
    return faults;
}

std::string job_counter_note(const Status& status, const std::optional<JobCounters>& counters) {
    if (counters)
        return fmt::format(
            "Counters are those of whole rounds, from {} to {}. They count all traffic of a port, so on links between "
            "switches and on shared hosts they include that of other jobs.",
            date_text(counters->period().since), date_text(counters->period().until));
    if (status.settings && !status.settings->perfmgr)
        return "Traffic, XmitWait and errors are not known, as no counters are read; set perfmgr TRUE.";
    return "Traffic, XmitWait and errors are not known, as no round of counters covers the job's time.";
}

/// The one that the request names by its start, or else the one that is running, or else the last.
policy::JobPtr asked_run(const Request& request, const std::vector<policy::JobPtr>& runs) {
    const std::string id = request.text("id");
    const Status& status = request.status;
    if (runs.empty())
        fail("no job {} is known{}", quote(id),
             status.history ? "" : "; without a history only the last ones are kept");
    if (const auto started = request.moment("started")) {
        const auto later = std::ranges::upper_bound(runs, *started, {}, &policy::Job::started);
        if (later == runs.begin()) fail("job {} had not started by {}", quote(id), date_text(*started));
        return *std::prev(later);
    }
    const policy::JobPtr running = status.jobs ? status.jobs->running(id) : nullptr;
    const auto same = running ? std::ranges::find(runs, running->started, &policy::Job::started) : runs.end();
    return same != runs.end() ? *same : runs.back();
}

Json list_jobs(const Request& request) {
    const Status& status = request.status;
    const history::Period period = request.period();
    JobRuns runs(request);
    std::vector<std::string> notes;
    if (request.has_period() && status.history)
        for (const policy::JobPtr& job : status.history->jobs(period, kMostJobsListed + 1)) runs.add(job);
    if (request.has_period() && !status.history)
        notes.emplace_back("There is no history, so only the last jobs that have ended are known.");
    for (const policy::JobPtr& job : jobs_in_state(status)) runs.add(job);
    std::vector<policy::JobPtr> found = runs.all();
    std::erase_if(found, [&](const policy::JobPtr& job) {
        return job->started > period.until || (job->ended && (!request.has_period() || job->ended < period.since));
    });
    Json jobs = Json::array();
    for (const policy::JobPtr& job : std::span(found).last(std::min(found.size(), kMostJobsListed)))
        jobs.push_back(job_summary(status, *job, job->ended ? nullptr : status.snapshot.get()));
    return {{"jobs", std::move(jobs)}, {"cut_off", found.size() > kMostJobsListed}, {"notes", notes}};
}

Json show_job(const Request& request) {
    const Status& status = request.status;
    const std::string id = request.text("id");
    JobRuns known(request);
    if (status.history)
        for (const policy::JobPtr& job : status.history->runs_of(id)) known.add(job);
    for (const policy::JobPtr& job : jobs_in_state(status))
        if (job->id == id) known.add(job);
    const std::vector<policy::JobPtr> runs = known.all();
    if (runs.empty() && known.next_start())
        fail("job {} started later, at {}", quote(id), zoned_date_text(*known.next_start()));
    const policy::JobPtr job = asked_run(request, runs);
    const history::Period period = known.period_of(*job);

    const bool reads_history = status.history && !request.flag("brief");
    JobCourse course = reads_history ? recorded_course(status, *job, period) : present_course(status, *job);
    std::optional<JobCounters> counters;
    if (auto sums = reads_history ? status.history->sums(period) : std::nullopt)
        counters.emplace(course, std::move(*sums));
    if (reads_history) course.notes.push_back(job_counter_note(status, counters));
    if (!status.history)
        course.notes.emplace_back(
            "There is no history, so faults, errors and traffic are not known, and hosts and links are shown as they "
            "are now.");
    if (!job->ended && status.jobs && !status.jobs->all.contains({job->started, job->id}))
        course.notes.emplace_back("The job is no longer running, and the history does not have its end.");

    Json report = job_summary(status, *job, course.snapshot.get());
    // An ordered object copies its members when it grows, so all are there before the large ones are filled.
    for (const char* key : {"hosts", "links", "traffic", "faults", "errors", "other_runs", "notes"})
        report[key] = Json::array();
    report["hosts"] = job_hosts_report(*job, course.snapshot.get());
    report["links"] = job_links_report(course, counters);
    report["traffic"] = counters ? counters->traffic() : Json();
    report["faults"] = job_faults_report(course);
    if (counters) report["errors"] = counters->errors(*status.history, period);
    for (const policy::JobPtr& run : runs)
        if (run != job) report["other_runs"].push_back(job_times(*run));
    report["notes"] = course.notes;
    return report;
}

/// A history that fails must not hide what the manager itself knows.
Json with_or_without_history(const Request& request, Json (*report)(const Request&)) try {
    return report(request);
} catch (const Error& failure) {
    if (!request.status.history) throw;
    Status alone = request.status;
    alone.history = nullptr;
    try {
        Json answer = report({request.fields, alone});
        answer["notes"].push_back(fmt::format("Reading the history has failed: {}", failure.what()));
        return answer;
    } catch (const Error&) {
        throw failure;
    }
}

}  // namespace

Json jobs_report(const Request& request) { return with_or_without_history(request, list_jobs); }

Json job_report(const Request& request) { return with_or_without_history(request, show_job); }

Json jobs_over(const Status& status, PortRef port) {
    const Fabric& fabric = status.snapshot->fabric();
    const auto is_asked_for = [&](PortRef link) {
        const PortRef peer = fabric[link].peer;
        return port.number == 0 ? link.node == port.node || peer.node == port.node : link == port || peer == port;
    };
    Json jobs = Json::array();
    for (const policy::JobPtr& job : jobs_in_state(status))
        if (!job->ended && std::ranges::any_of(job_links(*status.snapshot, *job), is_asked_for))
            jobs.push_back(job_times(*job));
    return jobs;
}

Json job_routes_report(const Status& status, const policy::Job& job) {
    if (!status.job_routes || job.ended || job.route == policy::JobRoute::none) return {};
    for (const JobRoutes::Outcome& outcome : status.job_routes->outcomes)
        if (outcome.job->started == job.started && outcome.job->id == job.id)
            return {{"moved", outcome.moved},
                    {"collisions_before", outcome.collisions_before},
                    {"collisions", outcome.collisions},
                    {"worst_link_before", outcome.worst_link_before},
                    {"worst_link", outcome.worst_link},
                    {"refusal", outcome.refusal.empty() ? Json() : Json(outcome.refusal)}};
    return {};
}

}  // namespace weft::control
