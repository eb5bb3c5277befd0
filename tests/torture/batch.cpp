#include "tests/torture/batch.hpp"

#include "plan/job_routes.hpp"

namespace weft::torture {
namespace {

constexpr unsigned kJobIds = 3;
constexpr auto kStart = "order: start a job";
constexpr auto kEnd = "order: end a job";
constexpr auto kUndoCheck = "check at rest: an entry that a job's end gives back";

/// By the numbers of `tables`, the LIDs that some switch sends otherwise, once for each.
std::vector<Lid> lids_sent_otherwise(const Lab& lab, const routing::Tables& tables) {
    std::vector<Lid> lids;
    for (std::uint32_t id = 0; id < tables.lfts.size(); ++id) {
        const NodeId node = lab.fabric().find(tables.network->switches[id].guid);
        for (const weft_endpoint& port : tables.network->endpoints)
            if (lab.network.forward(node, port.lid) != tables.forwarding(id).port(port.lid)) lids.push_back(port.lid);
    }
    return lids;
}

}  // namespace

Batch::Batch(Site& site, std::uint64_t seed) : site_(site), dice_(seed << 16) {
    for (const char* kind : {kStart, kEnd, kUndoCheck}) site.tally.try_emplace(kind);
}

void Batch::submit(ManagerHost& manager, Order::Kind kind, policy::Job job) {
    Order order{.kind = kind, .subject = job.id, .job = std::make_shared<const policy::Job>(std::move(job))};
    site_.note(kind == Order::Kind::start_job ? kStart : kEnd, order.subject);
    manager->submit({.check = [order](const Status&) { return order; },
                     .find_failures = [](const Order&, const Status&) { return std::vector<std::string>{}; },
                     .answer = [](const OrderOutcome&) {},
                     .is_about_job = true});
}

policy::Job Batch::make_job(const std::string& id) {
    policy::Job job{.id = id, .route = dice_.chance(0.7) ? policy::JobRoute::ring : policy::JobRoute::all_to_all};
    std::vector<PortRef> hosts = site_.hosts;
    for (unsigned count = 2 + dice_.below(hosts.size() - 1); count > 0; --count) {
        std::swap(dice_.pick(hosts), hosts.back());
        job.hosts.push_back({site_.lab.as_built.name(hosts.back()), {site_.lab.as_built[hosts.back()].guid}});
        hosts.pop_back();
    }
    return job;
}

void Batch::play() {
    while (site_.setting.has_jobs && dice_.chance(0.45)) {
        ManagerHost& manager = site_.lab.managers[dice_.below(site_.setting.managers)];
        const std::string id = std::to_string(dice_.below(kJobIds));
        if (!manager.running()) continue;
        if (dice_.chance(0.7))
            submit(manager, Order::Kind::start_job, make_job(id));
        else
            submit(manager, Order::Kind::end_job, {.id = id});
        site_.lab.run_for(dice_.one_of<Duration>({0us, 0us, 200us, 1s}));
    }
}

std::string Batch::end_all() {
    Lab& lab = site_.lab;
    ManagerHost& master = *std::ranges::find_if(lab.managers, &ManagerHost::is_master);
    const Status status = master->status();
    const std::vector<policy::JobPtr> jobs = status.jobs->routed();
    if (jobs.size() != (status.job_routes ? status.job_routes->outcomes.size() : 0)) return "a job has no routes. ";
    if (jobs.empty()) return {};
    const routing::Tables& engine = *status.job_routes->engine_tables;
    std::vector<Lid> moved = lids_sent_otherwise(lab, engine);
    site_.tally[kUndoCheck] += moved.size();
    for (const policy::JobPtr& job : jobs) {
        for (const policy::JobHost& host : job->hosts)
            if (const PortRef port = status.snapshot->by_guid(host.ports.front()))
                std::erase(moved, status.snapshot->fabric()[port].lid());
        submit(master, Order::Kind::end_job, {.id = job->id});
    }
    if (!moved.empty()) return fmt::format("the routes to LID {} have moved, which is in no job. ", moved.front());
    lab.run_for(5s + 20 * site_.setting.routing_time);
    lab.run_until_quiet();
    site_.referee.catch_up();
    return lids_sent_otherwise(lab, engine).empty() ? "" : "the end of the jobs has not given the routes back. ";
}

}  // namespace weft::torture
