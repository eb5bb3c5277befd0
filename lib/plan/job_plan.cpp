#include "plan/job_plan.hpp"

#include <unordered_map>

#include "plan/final_tables.hpp"
#include "plan/job_entries.hpp"
#include "plan/network_changes.hpp"
#include "routing/jobs/job_router.hpp"
#include "state/routing_jobs.hpp"

namespace weft {
namespace {

using policy::JobPtr;

constexpr const char* kOnFrozenSwitch = "one of its hosts is on a switch that cannot be programmed";
constexpr const char* kMisfitWithFrozen = "its routes do not fit the tables of a switch that cannot be programmed";
constexpr const char* kUnproved = "the better routes could close a credit loop";

/// The same on every manager, and never 0.
std::uint64_t mix_terms(std::uint64_t hash, std::uint64_t value) {
    constexpr std::uint64_t kFnvPrime = 0x100000001b3;
    return ((std::rotl(hash, 29) ^ value) * kFnvPrime) | 1;
}

std::uint64_t hash_links(const routing::Network& network) {
    std::uint64_t hash = 1;
    for (const weft_link& link : network.links)
        hash = mix_terms(mix_terms(hash, network.switches[link.to].guid), std::uint64_t{link.mbps} << 8 | link.port);
    return hash;
}

/// A rail has the ports that are routed now.
std::vector<routing::JobTraffic> traffic_of(const std::vector<JobPtr>& jobs, const routing::Network& network) {
    std::unordered_map<Guid, const weft_endpoint*> hosts(network.endpoints.size());
    for (const weft_endpoint& port : network.endpoints)
        if (routing::is_host(port)) hosts.emplace(port.guid, &port);
    const auto find_port = [&](const policy::JobHost& host, std::size_t rail) {
        const auto found = rail < host.ports.size() ? hosts.find(host.ports[rail]) : hosts.end();
        return found == hosts.end() ? nullptr : found->second;
    };
    std::vector<routing::JobTraffic> all;
    for (const JobPtr& job : jobs) {
        routing::JobTraffic traffic{job->route == policy::JobRoute::ring};
        for (std::size_t n = 0; n < job->hosts.size(); ++n) {
            const policy::JobHost& host = job->hosts[n];
            const policy::JobHost& sender = n == 0 ? job->hosts.back() : job->hosts[n - 1];
            traffic.rails.resize(std::max(traffic.rails.size(), host.ports.size()));
            for (std::size_t rail = 0; rail < host.ports.size(); ++rail)
                if (const weft_endpoint* port = find_port(host, rail))
                    traffic.rails[rail].push_back({port, !find_port(sender, rail)});
        }
        all.push_back(std::move(traffic));
    }
    return all;
}

std::vector<JobPtr> routed_jobs(const policy::Jobs* jobs) { return jobs ? jobs->routed() : std::vector<JobPtr>{}; }

bool has_outcomes_for(const JobRoutes& routes, const std::vector<JobPtr>& jobs) {
    return std::ranges::equal(routes.outcomes, jobs, {}, &JobRoutes::Outcome::job);
}

/// The routes of all jobs for one plan.
class JobLayer {
public:
    JobLayer(const Plan& plan, const PlanInput& input, std::vector<JobPtr> jobs)
        : input_(input),
          engine_(plan.basis.tables),
          network_(*engine_->network),
          jobs_(std::move(jobs)),
          traffic_(traffic_of(jobs_, network_)),
          router_(engine_, traffic_),
          records_(jobs_.size()),
          links_(hash_links(network_)),
          has_other_routes_(plan.has_new_tables && (!plan.is_mended || input.rebalances)) {}

    void keep(const JobRouteRecords& earlier) {
        std::map<std::pair<WallTime, std::string_view>, const JobRouteRecord*> by_job;
        for (const JobRouteRecord& record : earlier.jobs) by_job[{record.started, record.id}] = &record;
        for (std::size_t job = 0; job < jobs_.size(); ++job) {
            const auto found = by_job.find({jobs_[job]->started, jobs_[job]->id});
            if (found == by_job.end()) continue;
            records_[job] = *found->second;
            const bool keeps_all = router_.keep(job, moves_of(*found->second));
            if (!keeps_all || has_other_routes_ || found->second->terms != terms_of(job)) records_[job]->terms = 0;
        }
    }

    /// Running rings that need new routes at once, as after a fault, or with `joins_all` all rings, are routed as one.
    void route(const std::set<Guid>& frozen, bool joins_all) {
        std::vector<std::size_t> rings;
        for (std::size_t job = 0; job < jobs_.size(); ++job) {
            const bool is_running = records_[job].has_value();
            if (is_running && records_[job]->terms != 0 && !joins_all) continue;
            if (input_.stop.stop_requested()) throw routing::Cancelled();
            JobRouteRecord& record = start_record(job);
            if (has_host_on(frozen, job)) {
                if (router_.moves(job).empty()) record.refusal = kOnFrozenSwitch;
                continue;
            }
            record.terms = terms_of(job);
            record.refusal = router_.obstacle();
            if (!record.refusal.empty()) continue;
            router_.route(job);
            if (traffic_[job].is_ring && (is_running || joins_all)) rings.push_back(job);
        }
        if (rings.size() > 1) router_.route_together(rings);
    }

    void suspend() {
        for (std::size_t job = 0; job < jobs_.size(); ++job) start_record(job).refusal = kMisfitWithFrozen;
    }

    JobRoutes finish(const JobRoutes* last, bool is_urgent) {
        std::vector<std::size_t> wanted;
        wanted.reserve(jobs_.size());
        for (std::size_t job = 0; job < jobs_.size(); ++job) wanted.push_back(router_.moves(job).size());
        JobRoutes routes{.engine_tables = engine_,
                         .tables = router_.prove(last ? last->tables.get() : nullptr, is_urgent)};
        const std::vector<routing::Relief> rings = router_.measure_rings();
        JobRouteRecords records;
        for (std::size_t job = 0; job < jobs_.size(); ++job) {
            if (!records_[job]) continue;
            JobRouteRecord& record = *records_[job];
            record.entries = entries_of(router_.moves(job));
            if (record.entries.size() < wanted[job] && !is_new_[job]) record.terms = 0;
            if (record.entries.empty() && wanted[job] > 0 && !is_urgent) record.refusal = kUnproved;
            if (traffic_[job].is_ring || is_new_[job]) {
                const routing::Relief relief = traffic_[job].is_ring ? rings[job] : router_.measure_all_to_all(job);
                record.worst_link_before = relief.before.worst_link;
                record.worst_link = relief.after.worst_link;
            }
            routes.is_due |= is_urgent && record.terms == 0;
            routes.outcomes.push_back({jobs_[job], record.entries.size(), rings[job].before.collisions,
                                       rings[job].after.collisions, record.refusal, record.worst_link_before,
                                       record.worst_link});
            records.jobs.push_back(std::move(record));
        }
        routes.records = std::make_shared<JobRouteRecords>(std::move(records));
        if (last && *last->records == *routes.records) routes.records = last->records;
        return routes;
    }

private:
    JobRouteRecord& start_record(std::size_t job) {
        is_new_[job] = true;
        return records_[job].emplace(JobRouteRecord{jobs_[job]->id, jobs_[job]->started});
    }

    std::uint64_t terms_of(std::size_t job) const {
        std::uint64_t hash = links_;
        for (const routing::Rail& rail : router_.traffic(job).rails) {
            for (const routing::JobPort& port : rail) {
                hash = mix_terms(hash, std::uint64_t{port.endpoint->attached_to} << 16 | port.endpoint->lid);
                if (!port.is_own) hash = mix_terms(hash, 0);
            }
        }
        return hash;
    }

    bool has_host_on(const std::set<Guid>& switches, std::size_t job) const {
        const auto is_there = [&](const routing::JobPort& port) {
            return switches.contains(network_.switches[port.endpoint->attached_to].guid);
        };
        return std::ranges::any_of(traffic_[job].rails,
                                   [&](const routing::Rail& rail) { return std::ranges::any_of(rail, is_there); });
    }

    routing::JobMoves moves_of(const JobRouteRecord& record) const {
        routing::JobMoves moves;
        for (const JobRouteRecord::Entry& entry : record.entries)
            if (const std::uint32_t at = switch_number(network_, entry.switch_guid); at != WEFT_NONE)
                moves.push_back({entry.lid, at, entry.port});
        return moves;
    }

    std::vector<JobRouteRecord::Entry> entries_of(const routing::JobMoves& moves) const {
        std::vector<JobRouteRecord::Entry> entries;
        for (const auto& [lid, at, port] : moves)
            entries.push_back({network_.switches[at].guid, lid, port, engine_->forwarding(at).port(lid)});
        std::ranges::sort(entries);
        return entries;
    }

    const PlanInput& input_;
    std::shared_ptr<const routing::Tables> engine_;
    const routing::Network& network_;
    std::vector<JobPtr> jobs_;
    std::vector<routing::JobTraffic> traffic_;
    routing::JobRouter router_;
    /// By job. One that is left to the next plan has none.
    std::vector<std::optional<JobRouteRecord>> records_;
    /// By job: this plan has made its record.
    std::vector<bool> is_new_ = std::vector<bool>(jobs_.size());
    std::uint64_t links_;
    /// The engine's routes have moved without a change of the links.
    bool has_other_routes_;
};

}  // namespace

void add_job_routes(Plan& plan, const PlanInput& input, JobEffort effort, const std::set<Guid>& frozen) {
    std::vector<JobPtr> jobs = routed_jobs(input.jobs.get());
    const std::shared_ptr<const JobRoutes> last = input.previous ? input.previous->job_routes : nullptr;
    const auto has_terms = [](const JobRouteRecord& record) { return record.terms != 0; };
    const bool may_stay = effort == JobEffort::keep || effort == JobEffort::route;
    const bool is_current = may_stay && last && last->engine_tables == plan.basis.tables &&
                            has_outcomes_for(*last, jobs) && std::ranges::all_of(last->records->jobs, has_terms);
    if (jobs.empty()) {
        plan.job_routes = nullptr;
    } else if (is_current) {
        plan.job_routes = last;
    } else {
        JobLayer layer(plan, input, std::move(jobs));
        const JobRouteRecords* earlier = job_routes_in_force(input);
        if (earlier && effort != JobEffort::suspend) layer.keep(*earlier);
        const bool joins_all = effort == JobEffort::route_together;
        if (effort == JobEffort::route || joins_all) layer.route(frozen, joins_all);
        if (effort == JobEffort::suspend) layer.suspend();
        plan.job_routes = std::make_shared<const JobRoutes>(layer.finish(last.get(), effort == JobEffort::keep));
    }
    plan.tables = plan.job_routes ? plan.job_routes->tables : plan.basis.tables;
}

bool are_job_routes_due(const Plan& plan, const policy::Jobs* jobs) {
    if (!plan.job_routes) return !routed_jobs(jobs).empty();
    return plan.job_routes->is_due || !has_outcomes_for(*plan.job_routes, routed_jobs(jobs));
}

std::optional<Plan> plan_for_jobs(const PlanInput& input) {
    const Plan& previous = *input.previous;
    // Frozen switches and silent devices have rows and routes that are not in the basis.
    const auto& layered = previous.job_routes ? previous.job_routes->tables : previous.basis.tables;
    const auto is_routed_switch = [&](Guid node) { return is_in(*layered->network, {node, 0}); };
    if (previous.static_tables != layered || std::ranges::any_of(previous.held.nodes, is_routed_switch))
        return std::nullopt;
    Plan plan = previous;
    plan.changes_vls = false;
    plan.moves_only_routes = true;
    plan.changed_nodes.reset();
    plan.has_new_tables = false;
    plan.is_mended = true;
    add_job_routes(plan, input, JobEffort::route);
    if (!finish_tables(plan, input)) return std::nullopt;
    return plan;
}

}  // namespace weft
