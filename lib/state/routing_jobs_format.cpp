#include "state/routing_jobs_format.hpp"

#include <boost/algorithm/hex.hpp>

namespace weft {
namespace {

using StoredJobEntries = std::vector<JobRouteRecord::Entry>;

/// The LID, the port, and the engine's port.
constexpr std::size_t kBytesPerJobEntry = 4;

StoredJobEntries parse_job_entries(const nlohmann::json& switches) {
    StoredJobEntries entries;
    for (const nlohmann::json& entry : switches) {
        const Guid guid = stored_guid(entry.at("switch"));
        Bytes bytes;
        boost::algorithm::unhex(entry.at("entries").get<std::string>(), std::back_inserter(bytes));
        if (bytes.size() % kBytesPerJobEntry != 0) fail("an entry of job_routes needs eight hexadecimal digits");
        for (std::size_t at = 0; at < bytes.size(); at += kBytesPerJobEntry)
            entries.push_back({guid, static_cast<Lid>(bytes[at] << 8 | bytes[at + 1]), bytes[at + 2], bytes[at + 3]});
    }
    return entries;
}

StoredJson json_of_job_entries(const StoredJobEntries& entries) {
    std::map<Guid, std::string> digits;
    for (const auto& [guid, lid, port, engine_port] : entries)
        fmt::format_to(std::back_inserter(digits[guid]), "{:04x}{:02x}{:02x}", lid, port, engine_port);
    StoredJson switches = StoredJson::array();
    for (const auto& [guid, text] : digits) switches.push_back({{"switch", guid_text(guid)}, {"entries", text}});
    return switches;
}

}  // namespace

JobRouteRecords parse_job_routes(const nlohmann::json& json) {
    JobRouteRecords records{.leftovers = parse_job_entries(stored_list(json, "leftovers"))};
    for (const nlohmann::json& job : stored_list(json, "jobs")) {
        records.jobs.push_back({.id = job.at("id").get<std::string>(),
                                .started = stored_time(job, "started_ms", INT64_MAX),
                                .terms = stored_guid(job.at("terms")),
                                .worst_link_before = stored_number<std::uint32_t>(job, "worst_link_before", UINT32_MAX),
                                .worst_link = stored_number<std::uint32_t>(job, "worst_link", UINT32_MAX),
                                .refusal = printable(job.at("refusal").get<std::string>()),
                                .entries = parse_job_entries(stored_list(job, "moved"))});
    }
    return records;
}

StoredJson json_of(const JobRouteRecords& records) {
    StoredJson jobs = StoredJson::array();
    for (const JobRouteRecord& job : records.jobs)
        jobs.push_back({{"id", job.id},
                        {"started_ms", job.started.time_since_epoch().count()},
                        {"terms", guid_text(job.terms)},
                        {"worst_link_before", job.worst_link_before},
                        {"worst_link", job.worst_link},
                        {"refusal", job.refusal},
                        {"moved", json_of_job_entries(job.entries)}});
    return {{"jobs", std::move(jobs)}, {"leftovers", json_of_job_entries(records.leftovers)}};
}

}  // namespace weft
