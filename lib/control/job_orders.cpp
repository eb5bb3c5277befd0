#include "control/orders.hpp"
#include "reports/job_hosts.hpp"
#include "reports/job_reports.hpp"
#include "state/routing_jobs.hpp"

namespace weft::control {
namespace {

constexpr std::size_t kLongestJobId = 128;
constexpr std::size_t kMostHostsInWarning = 8;

std::string job_id_of(const Request& request) {
    std::string id = request.text("id");
    if (trim(id).empty()) fail("the job's ID is empty");
    if (id.size() > kLongestJobId) fail("the ID {} is longer than {} bytes", quote(id), kLongestJobId);
    return id;
}

std::vector<std::string> job_host_warnings(const Status& status, const policy::Job& job) {
    std::map<HostState, std::vector<std::string>> names;
    for (const policy::JobHost& host : job.hosts) {
        if (status.snapshot)
            names[host_state(*status.snapshot, host)].push_back(printable(host.name));
        else if (host.ports.empty())
            names[HostState::unknown].push_back(printable(host.name));
    }
    std::vector<std::string> warnings;
    for (const auto& [state, words] : {std::pair{HostState::dead, "down, and kept by their last known ports"},
                                       {HostState::degraded, "down on some rail"},
                                       {HostState::unknown, "not known as hosts, and kept by name alone"}})
        if (names.contains(state))
            warnings.push_back(fmt::format("these are {}: {}", words, join_some(names[state], kMostHostsInWarning)));
    return warnings;
}

/// The routed jobs that run on any port of this one, and so have the routes to it.
std::vector<std::string> older_owners(const Status& status, const policy::Job& job) {
    if (!status.jobs || job.route == policy::JobRoute::none) return {};
    std::set<Guid> ports;
    for (const policy::JobHost& host : job.hosts) ports.insert(host.ports.begin(), host.ports.end());
    ports.erase(0);
    const auto is_shared = [&](const policy::JobHost& host) {
        return std::ranges::any_of(host.ports, [&](Guid port) { return ports.contains(port); });
    };
    std::vector<std::string> ids;
    for (const policy::JobPtr& other : status.jobs->routed())
        if (other->id != job.id && std::ranges::any_of(other->hosts, is_shared)) ids.push_back(quote(other->id));
    return ids;
}

std::vector<std::string> job_end_failures(const Status& status, const Json& result) {
    if (result.at("had_routes") != true || !status.routing || !status.routing->job_routes) return {};
    if (status.routing->job_routes->leftovers.empty()) return {};
    return {"the job has ended, but a switch that takes no Sets may still hold its routes; see weftctl doctor"};
}

}  // namespace

Json order_job_start(const Request& request, Order& order) {
    const Status& status = request.status;
    const std::string id = job_id_of(request);
    const std::string route_word = request.text_or("route", "none");
    const auto route = policy::parse_job_route(route_word);
    if (!route) fail("expected the route ring, all-to-all or none, not {}", quote(route_word));
    const std::string list = request.text("hosts");
    ListedHosts listed = find_job_hosts(status, list);
    if (!listed.repeated.empty()) fail("the list names the host {} twice", quote(listed.repeated.front()));
    auto job = std::make_shared<const policy::Job>(policy::Job{id, std::move(listed.hosts), *route});

    // The job goes on as it is, although an adapter may have come or gone since.
    const policy::JobPtr running = status.jobs ? status.jobs->running(id) : nullptr;
    const bool is_repeated =
        running && running->route == job->route &&
        std::ranges::equal(running->hosts, job->hosts, {}, &policy::JobHost::name, &policy::JobHost::name);
    if (is_repeated) job = running;
    if (std::ranges::all_of(job->hosts, [](const policy::JobHost& host) { return host.ports.empty(); })) {
        request.subnet();
        fail("no host of the list {} is known; see weftctl nodes", quote(list));
    }
    std::vector<std::string> warnings = job_host_warnings(status, *job);
    if (const auto owners = older_owners(status, *job); !owners.empty() && !is_repeated)
        warnings.push_back("until they end, these jobs have the routes to the hosts that it shares with them: " +
                           join_some(owners, kMostHostsInWarning));
    if (running && !is_repeated) warnings.emplace_back("a job with this ID was still running, and has been ended");
    order = {.kind = Order::Kind::start_job, .subject = "job " + printable(id), .job = job};
    return {{"name", order.subject},          {"id", id},
            {"route", word_for(job->route)},  {"host_count", job->hosts.size()},
            {"was_running", is_repeated},     {"routes", nullptr},
            {"warnings", std::move(warnings)}};
}

Json order_job_end(const Request& request, Order& order) {
    const std::string id = job_id_of(request);
    order.kind = Order::Kind::end_job;
    order.subject = "job " + printable(id);
    order.job = std::make_shared<const policy::Job>(policy::Job{id});
    const policy::JobPtr running = request.status.jobs ? request.status.jobs->running(id) : nullptr;
    const bool had_routes = running && running->route != policy::JobRoute::none;
    return {{"name", order.subject}, {"id", id}, {"was_running", running != nullptr}, {"had_routes", had_routes}};
}

std::vector<std::string> job_failures(const Order& order, const Status& status, Json& result) {
    if (order.kind == Order::Kind::end_job) return job_end_failures(status, result);
    const policy::JobPtr job = status.jobs ? status.jobs->running(order.job->id) : nullptr;
    if (!job || job->route == policy::JobRoute::none) return {};
    result["routes"] = job_routes_report(status, *job);
    const Json& routes = result["routes"];
    if (routes.is_null() || !status.subnet_up)
        return {fmt::format("the job is recorded, but its routes are not in force ({})", status.summary)};
    if (routes.at("refusal").is_null()) return {};
    return {"the job is recorded, but keeps the engine's routes: " + routes["refusal"].get<std::string>()};
}

}  // namespace weft::control
