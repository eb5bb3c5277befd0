#include "routing/jobs/job_router.hpp"

#include "routing/jobs/all_to_all.hpp"

namespace weft::routing {
namespace {

/// Bounds the Sets, and what has to be stored.
constexpr std::size_t kMostMovesPerPort = 16;

std::size_t count_ports(const JobTraffic& job) {
    std::size_t ports = 0;
    for (const Rail& rail : job.rails) ports += rail.size();
    return ports;
}

}  // namespace

JobRouter::JobRouter(std::shared_ptr<const Tables> engine, std::vector<JobTraffic> jobs)
    : tables_(std::move(engine), jobs.size()),
      graph_(tables_.graph()),
      jobs_(std::move(jobs)),
      is_placed_(jobs_.size()) {
    std::vector<bool> is_claimed(graph_.lid_limit);
    for (JobTraffic& job : jobs_) {
        for (Rail& rail : job.rails) {
            for (JobPort& port : rail) {
                port.is_own = !is_claimed[port.endpoint->lid];
                is_claimed[port.endpoint->lid] = true;
            }
        }
    }
}

PathChoices& JobRouter::choices() {
    if (!choices_) choices_.emplace(tables_.engine());
    return *choices_;
}

bool JobRouter::keep(std::size_t job, JobMoves moves) {
    is_placed_[job] = true;
    return tables_.keep_moves(job, std::move(moves), jobs_[job].rails);
}

void JobRouter::route(std::size_t job) {
    if (jobs_[job].is_ring)
        route_ring_job(job);
    else
        route_all_to_all_job(job);
    is_placed_[job] = true;
}

/// Whether no other job can come to need the links of these flows' leaves.
bool JobRouter::has_switches_to_itself(std::size_t job, std::span<const RingFlow> flows) const {
    std::vector<std::uint32_t> ports(graph_.switches.size());
    for (const Rail& rail : jobs_[job].rails)
        for (const JobPort& port : rail) ++ports[port.endpoint->attached_to];
    return std::ranges::all_of(flows,
                               [&](const RingFlow& flow) { return ports[flow.from] >= graph_.hosts()[flow.from]; });
}

void JobRouter::count_ring(std::size_t job) {
    remove_flows(ring_load_, ring_flows_[job]);
    ring_flows_[job] = ring_flows(graph_, tables_.lfts(), jobs_[job].rails);
    add_flows(ring_load_, ring_flows_[job]);
}

void JobRouter::count_placed_rings() {
    if (!ring_flows_.empty()) return;
    ring_flows_.resize(jobs_.size());
    ring_load_ = RingLoad(graph_.links.size());
    for (std::size_t job = 0; job < jobs_.size(); ++job)
        if (is_placed_[job] && jobs_[job].is_ring) count_ring(job);
}

void JobRouter::route_ring_job(std::size_t job) {
    count_placed_rings();
    count_ring(job);
    std::vector<RingFlow> flows = ring_flows_[job];
    const Contention before = ring_contention(flows, ring_load_.counts());
    if (is_placed_[job] && before.collisions == 0) return;
    // A job that is running moves only for a gain. A new one also moves to leave room for the next.
    const bool keeps_paths = is_placed_[job] || has_switches_to_itself(job, flows);
    remove_flows(ring_load_, ring_flows_[job]);
    const Contention after = route_ring(choices(), flows, ring_load_, keeps_paths);
    add_flows(ring_load_, ring_flows_[job]);
    if (after > before || (after == before && keeps_paths)) return;
    take_paths(job, flows);
}

void JobRouter::route_together(std::span<const std::size_t> rings) {
    count_placed_rings();
    std::vector<RingFlow> flows;
    for (const std::size_t job : rings) flows.insert(flows.end(), ring_flows_[job].begin(), ring_flows_[job].end());
    const Contention before = ring_contention(flows, ring_load_.counts());
    if (before.collisions == 0) return;
    for (const std::size_t job : rings) remove_flows(ring_load_, ring_flows_[job]);
    const Contention after = route_ring(choices(), flows, ring_load_, true);
    for (const std::size_t job : rings) add_flows(ring_load_, ring_flows_[job]);
    if (after >= before) return;
    std::span<const RingFlow> rest = flows;
    for (const std::size_t job : rings) {
        const std::size_t count = ring_flows_[job].size();
        take_paths(job, rest.first(count));
        rest = rest.subspan(count);
    }
}

void JobRouter::take_paths(std::size_t job, std::span<const RingFlow> flows) {
    JobMoves moves;
    for (const RingFlow& flow : flows)
        for (const LinkId link : flow.path)
            if (flow.to.is_own) moves.push_back({flow.to.endpoint->lid, graph_.links[link].from, graph_.port(link)});
    tables_.set_moves(job, std::move(moves));
    count_ring(job);
}

void JobRouter::route_all_to_all_job(std::size_t job) {
    const std::span<const Rail> rails = jobs_[job].rails;
    const std::size_t most_moves = kMostMovesPerPort * count_ports(jobs_[job]);
    AllToAll afresh(graph_, tables_.engine().lfts, rails);
    const std::size_t worst_now =
        moves(job).empty() ? afresh.worst_link() : AllToAll(graph_, tables_.lfts(), rails).worst_link();
    JobMoves fresh = afresh.relieve(choices(), most_moves);
    if (afresh.worst_link() < worst_now) tables_.set_moves(job, std::move(fresh));
}

std::vector<Contention> JobRouter::ring_contentions(std::span<const Row> lfts) const {
    std::vector<std::vector<RingFlow>> flows(jobs_.size());
    FlowCounts counts(graph_.links.size());
    for (std::size_t job = 0; job < jobs_.size(); ++job) {
        if (jobs_[job].is_ring) flows[job] = ring_flows(graph_, lfts, jobs_[job].rails);
        for (const RingFlow& flow : flows[job])
            for (const LinkId link : flow.path) ++counts[link];
    }
    std::vector<Contention> found;
    found.reserve(flows.size());
    for (const std::vector<RingFlow>& of_job : flows) found.push_back(ring_contention(of_job, counts));
    return found;
}

std::vector<Relief> JobRouter::measure_rings() const {
    const std::vector<Contention> before = ring_contentions(tables_.engine().lfts);
    const std::vector<Contention> after = ring_contentions(tables_.lfts());
    std::vector<Relief> found;
    found.reserve(jobs_.size());
    for (std::size_t job = 0; job < jobs_.size(); ++job) found.push_back({before[job], after[job]});
    return found;
}

Relief JobRouter::measure_all_to_all(std::size_t job) const {
    const auto measure = [&](std::span<const Row> lfts) {
        return Contention{AllToAll(graph_, lfts, jobs_[job].rails).worst_link()};
    };
    const Contention before = measure(tables_.engine().lfts);
    return {before, moves(job).empty() ? before : measure(tables_.lfts())};
}

}  // namespace weft::routing
