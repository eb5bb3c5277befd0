#include "policy/jobs.hpp"
#include "state/formats.hpp"

namespace weft {
namespace {

/// The year 10889.
constexpr std::uint64_t kLatestJobTime = std::uint64_t{1} << 48;
constexpr std::uint64_t kMostJobsOfWriter = std::uint64_t{1} << 62;

policy::Job read_job(const nlohmann::json& json) {
    policy::Job job{.id = json.at("id").get<std::string>(), .started = stored_time(json, "started_ms", kLatestJobTime)};
    if (json.contains("ended_ms")) job.ended = stored_time(json, "ended_ms", kLatestJobTime);
    const auto route = policy::parse_job_route(json.at("route").get<std::string>());
    if (!route) fail("job {} has an unknown route", quote(job.id));
    job.route = *route;
    job.writer = stored_guid(json.at("writer"));
    job.number = stored_number<std::uint64_t>(json, "number", kMostJobsOfWriter);
    for (const nlohmann::json& stored : stored_list(json, "hosts")) {
        policy::JobHost& host = job.hosts.emplace_back(policy::JobHost{stored.at("name").get<std::string>()});
        for (const nlohmann::json& port : stored_list(stored, "ports")) host.ports.push_back(stored_guid(port));
    }
    return job;
}

StoredJson json_of_job(const policy::Job& job) {
    StoredJson json{
        {"id", job.id}, {"route", word_for(job.route)}, {"started_ms", job.started.time_since_epoch().count()}};
    if (job.ended) json["ended_ms"] = job.ended->time_since_epoch().count();
    json["writer"] = guid_text(job.writer);
    json["number"] = job.number;
    StoredJson& hosts = json["hosts"] = StoredJson::array();
    for (const policy::JobHost& host : job.hosts) {
        StoredJson ports = StoredJson::array();
        for (const Guid port : host.ports) ports.push_back(guid_text(port));
        hosts.push_back({{"name", host.name}, {"ports", std::move(ports)}});
    }
    return json;
}

}  // namespace

void read_fields(const nlohmann::json& json, policy::Jobs& jobs) {
    for (const nlohmann::json& stored : stored_list(json, "seen"))
        jobs.seen[stored_guid(stored.at("writer"))] = stored_number<std::uint64_t>(stored, "number", kMostJobsOfWriter);
    for (const nlohmann::json& stored : stored_list(json, "jobs")) {
        const auto job = std::make_shared<const policy::Job>(read_job(stored));
        jobs.all.emplace(std::pair{job->started, job->id}, job);
    }
}

void write_fields(const policy::Jobs& jobs, StoredJson& json) {
    StoredJson& seen = json["seen"] = StoredJson::array();
    for (const auto& [writer, number] : jobs.seen) seen.push_back({{"writer", guid_text(writer)}, {"number", number}});
    StoredJson& list = json["jobs"] = StoredJson::array();
    for (const auto& [key, job] : jobs.all) list.push_back(json_of_job(*job));
}

}  // namespace weft
