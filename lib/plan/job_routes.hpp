#pragma once

#include "policy/jobs.hpp"

namespace weft {

namespace routing {
struct Tables;
}
struct JobRouteRecords;

/// What a plan has made of the jobs that ask for routes.
struct JobRoutes {
    struct Outcome {
        policy::JobPtr job;
        /// LFT entries that differ from the engine's.
        std::size_t moved = 0;
        /// Of a ring, the flows that share a link with another: on the engine's routes, and now.
        std::size_t collisions_before = 0;
        std::size_t collisions = 0;
        /// Why the job keeps the engine's routes, or empty.
        std::string refusal;
        /// The most flows on one link that the job uses: on the engine's routes, and now. Of a ring, all rings count.
        std::size_t worst_link_before = 0;
        std::size_t worst_link = 0;
    };

    /// The oldest first. A job that is left to the next plan has none.
    std::vector<Outcome> outcomes;
    /// The tables of the basis, and the same with the jobs' routes.
    std::shared_ptr<const routing::Tables> engine_tables;
    std::shared_ptr<const routing::Tables> tables;
    /// One for each outcome.
    std::shared_ptr<const JobRouteRecords> records;
    /// The fabric has changed, and the plan had no time to look for better routes.
    bool is_due = false;
};

}  // namespace weft
