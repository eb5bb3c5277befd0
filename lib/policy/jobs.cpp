#include "policy/jobs.hpp"

#include <algorithm>
#include <array>

#include "base/digest.hpp"

namespace weft::policy {
namespace {

constexpr std::array kJobRouteWords{"none", "ring", "all-to-all"};
/// The record is written whole at each change, and must stay well below the size that can be read and copied.
constexpr std::size_t kMostRunningBytes = std::size_t{24} << 20;
/// Ended jobs are kept so that the standbys' histories get them.
constexpr std::size_t kMostEndedJobs = 256;
constexpr std::size_t kMostEndedBytes = std::size_t{2} << 20;

/// At least what it takes in the stored file, where a letter may need an escape.
std::size_t stored_size(const Job& job) {
    std::size_t size = 256 + 6 * job.id.size();
    for (const JobHost& host : job.hosts) size += 64 + 6 * host.name.size() + 32 * host.ports.size();
    return size;
}

bool has_seen(const Jobs& jobs, const Job& job) {
    return jobs.seen.contains(job.writer) && jobs.seen.at(job.writer) >= job.number;
}

/// Of two records under one key, the one that both managers keep.
const JobPtr& prevailing(const JobPtr& ours, const JobPtr& theirs) {
    const auto rank = [](const Job& job) { return std::tuple{job.writer, job.ended.value_or(WallTime::max())}; };
    return rank(*theirs) < rank(*ours) ? theirs : ours;
}

JobPtr ended_at(const Job& job, WallTime time) {
    Job ended = job;
    ended.ended = std::max(time, job.started);
    return std::make_shared<const Job>(std::move(ended));
}

void drop_old_jobs(Jobs& jobs) {
    std::vector<JobPtr> ended;
    for (const auto& [key, job] : jobs.all)
        if (job->ended) ended.push_back(job);
    std::ranges::stable_sort(ended, std::greater{}, [](const JobPtr& job) { return job->ended; });
    std::size_t size = 0;
    for (std::size_t i = 0; i < ended.size(); ++i) {
        size += stored_size(*ended[i]);
        const bool is_kept = i == 0 || (i < kMostEndedJobs && size <= kMostEndedBytes);
        if (!is_kept) jobs.all.erase({ended[i]->started, ended[i]->id});
    }
}

/// Two managers may each have been told of a start under one ID. The later one ends the earlier.
void end_repeated_jobs(Jobs& jobs) {
    std::map<std::string, JobPtr*> running;
    for (auto& [key, job] : jobs.all) {
        if (job->ended) continue;
        JobPtr*& earlier = running[job->id];
        if (earlier) *earlier = ended_at(**earlier, job->started);
        earlier = &job;
    }
}

}  // namespace

const char* word_for(JobRoute route) { return kJobRouteWords.at(static_cast<std::size_t>(route)); }

std::optional<JobRoute> parse_job_route(std::string_view word) {
    const auto* found = std::ranges::find(kJobRouteWords, word);
    if (found == kJobRouteWords.end()) return std::nullopt;
    return static_cast<JobRoute>(found - kJobRouteWords.begin());
}

JobPtr Jobs::running(std::string_view id) const {
    for (const auto& [key, job] : all)
        if (!job->ended && job->id == id) return job;
    return nullptr;
}

std::vector<JobPtr> Jobs::routed() const {
    std::vector<JobPtr> found;
    for (const auto& [key, job] : all)
        if (!job->ended && job->route != JobRoute::none) found.push_back(job);
    return found;
}

bool Jobs::has_room_for(const Job& job) const {
    std::size_t count = 1;
    std::size_t size = stored_size(job);
    for (const auto& [key, other] : all) {
        if (other->ended || other->id == job.id) continue;
        ++count;
        size += stored_size(*other);
    }
    return count <= kMostRunning && size <= kMostRunningBytes;
}

void Jobs::start(Job job, std::uint64_t writer) {
    end(job.id, job.started);
    // The older of two jobs has the routes to a host that they share, so no two start at the same time.
    for (auto next = all.lower_bound({job.started, {}}); next != all.end() && next->first.first <= job.started; ++next)
        job.started = next->first.first + std::chrono::milliseconds(1);
    job.writer = writer;
    job.number = ++seen[writer];
    const auto started = std::make_shared<const Job>(std::move(job));
    all.emplace(std::pair{started->started, started->id}, started);
}

void Jobs::end(std::string_view id, WallTime time) {
    const JobPtr job = running(id);
    if (!job) return;
    all[{job->started, job->id}] = ended_at(*job, time);
    drop_old_jobs(*this);
}

void Jobs::merge(const Jobs& other) {
    std::erase_if(all,
                  [&](const auto& ours) { return !other.all.contains(ours.first) && has_seen(other, *ours.second); });
    for (const auto& [key, theirs] : other.all) {
        if (const auto ours = all.find(key); ours != all.end())
            ours->second = prevailing(ours->second, theirs);
        else if (!has_seen(*this, *theirs))
            all.emplace(key, theirs);
    }
    for (const auto& [writer, number] : other.seen) seen[writer] = std::max(seen[writer], number);
    end_repeated_jobs(*this);
    drop_old_jobs(*this);
}

std::uint64_t Jobs::digest() const {
    if (seen.empty()) return 0;
    Digest digest;
    for (const auto& [writer, number] : seen) digest.add(writer).add(number);
    for (const auto& [key, job] : all)
        if (!job->ended) digest.add(job->writer).add(job->number);
    return digest.value();
}

}  // namespace weft::policy
