// Moves the routes to the ports of jobs, on top of an engine's proved tables. See docs/job-routes.md.
#pragma once

#include "routing/jobs/job_tables.hpp"
#include "routing/jobs/ring.hpp"

namespace weft::routing {

struct JobTraffic {
    /// Otherwise all send to all.
    bool is_ring = false;
    std::vector<Rail> rails;
};

struct Relief {
    /// On the engine's routes, and on the job's.
    Contention before, after;
};

class JobRouter {
public:
    /// The oldest job comes first, and has the routes to the ports that it shares with others.
    JobRouter(std::shared_ptr<const Tables> engine, std::vector<JobTraffic> jobs);
    /// Its load points into its flows.
    JobRouter(const JobRouter&) = delete;

    const JobTraffic& traffic(std::size_t job) const { return jobs_[job]; }
    const JobMoves& moves(std::size_t job) const { return tables_.moves(job); }
    /// Takes the moves that the job has had, as far as they fit. Returns whether all do. It comes before any `route`.
    bool keep(std::size_t job, JobMoves moves);
    /// Why `route` can move nothing on this fabric, or empty.
    std::string obstacle() { return choices().obstacle(); }
    /// Makes the job's routes better if it can. A ring avoids those that have been kept or routed so far.
    void route(std::size_t job);
    /// Routes these rings, which have been placed, as if they were one job. That leaves no flow without a path which
    /// an older ring need not have taken.
    void route_together(std::span<const std::size_t> rings);
    /// The last change. See JobTables::prove.
    std::shared_ptr<const Tables> prove(const Tables* last, bool is_urgent) { return tables_.prove(last, is_urgent); }

    /// By job, with the flows of all rings counted together. It is zero for other jobs.
    std::vector<Relief> measure_rings() const;
    Relief measure_all_to_all(std::size_t job) const;

private:
    PathChoices& choices();
    /// Brings the flows of one ring in `ring_load_` up to date.
    void count_ring(std::size_t job);
    void count_placed_rings();
    void take_paths(std::size_t job, std::span<const RingFlow> flows);
    void route_ring_job(std::size_t job);
    void route_all_to_all_job(std::size_t job);
    bool has_switches_to_itself(std::size_t job, std::span<const RingFlow> flows) const;
    std::vector<Contention> ring_contentions(std::span<const Row> lfts) const;

    JobTables tables_;
    const Graph& graph_;
    std::vector<JobTraffic> jobs_;
    /// By job: it has been kept or routed.
    std::vector<bool> is_placed_;
    /// Of the rings that are placed, once one is routed: their flows by job, and by link.
    std::vector<std::vector<RingFlow>> ring_flows_;
    RingLoad ring_load_{0};
    /// A repair needs none.
    std::optional<PathChoices> choices_;
};

}  // namespace weft::routing
