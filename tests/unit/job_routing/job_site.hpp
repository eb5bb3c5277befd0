// The planner without a manager, with jobs. Flows are counted by walking its tables, with code of the test's own.
#pragma once

#include <random>

#include "plan/job_plan.hpp"

namespace weft {

using JobHosts = std::vector<policy::JobHost>;

/// A GPU cluster: units of 32 hosts with 8 rails, a leaf for each rail of a unit, and double cables to 16 spines.
Fabric railed_cluster(unsigned units);

/// By link, and for each flow that crosses one its links.
struct FlowCount {
    std::vector<unsigned> on_link;
    std::vector<std::vector<std::uint32_t>> paths;

    unsigned worst_link() const { return std::ranges::max(on_link); }
    unsigned collisions() const;
};

class JobSite {
public:
    /// Hosts are the adapters whose descriptions begin with the same word.
    explicit JobSite(Fabric fabric, const std::string& engine = "auto");
    explicit JobSite(const std::string& topology, const std::string& engine = "auto");

    JobHosts shuffled_hosts(std::size_t count, std::mt19937& random) const;
    void start(const std::string& id, JobHosts members, policy::JobRoute route = policy::JobRoute::ring);
    /// Starts a job, and leaves it to the next plan.
    void submit(const std::string& id, JobHosts members, policy::JobRoute route = policy::JobRoute::ring);
    void end(const std::string& id);
    /// Plans the repair alone. Returns false, and changes nothing, if the engine's routes cannot be mended.
    bool cut(std::uint32_t link);
    void follow_jobs();
    /// What `weftctl reroute` does to the jobs.
    void route_together();

    const Plan& plan() const { return *input_.previous; }
    const routing::Tables& tables() const { return *plan().tables; }
    const routing::Tables& engine_tables() const { return *plan().basis.tables; }
    const JobRoutes::Outcome& last_outcome() const { return plan().job_routes->outcomes.back(); }
    /// Of all running jobs.
    FlowCount flows(const routing::Tables& in) const;
    /// No routes let fewer flows of the rings collide: a leaf with more flows than cables, in one direction.
    unsigned least_collisions() const;

    JobHosts hosts;

private:
    /// Calls `visit` with the two ports of each flow.
    template <typename Visit>
    void for_each_flow(const routing::Network& network, Visit visit) const;

    policy::Jobs jobs_;
    WallTime now_;
    PlanInput input_;
};

}  // namespace weft
