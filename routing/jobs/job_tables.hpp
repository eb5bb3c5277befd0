// An engine's tables with the entries that jobs have moved on top, and the proof of the whole.
#pragma once

#include "routing/jobs/job.hpp"
#include "routing/repair/draft.hpp"

namespace weft::routing {

class JobTables {
public:
    /// `engine` has been proved. Jobs go by their numbers, and a higher one gives way to a lower.
    JobTables(std::shared_ptr<const Tables> engine, std::size_t job_count);

    const Tables& engine() const { return *engine_; }
    const Graph& graph() const { return graph_; }
    std::span<const Row> lfts() const { return draft_.rows(); }
    /// In order of LID.
    const JobMoves& moves(std::size_t job) const { return moves_[job]; }
    /// In place of those that the job has. Of two for one entry, the later counts. No two jobs move one LID.
    void set_moves(std::size_t job, JobMoves moves);
    /// The same for moves that were made for other tables. A LID keeps them if it is that of one of the job's own
    /// ports, and all its routes still arrive and are no longer than the engine's. Returns whether all do.
    bool keep_moves(std::size_t job, JobMoves moves, std::span<const Rail> rails);
    /// Takes back the moves that could close a credit loop or, if it `is_urgent`, all of them in that case.
    /// `last` is the result for the plan before, or null, and
    /// what has not changed is shared with it. No move may be set afterwards.
    std::shared_ptr<const Tables> prove(const Tables* last, bool is_urgent);

private:
    void write(std::span<const JobMove> moves, bool are_wanted);
    /// Follows the routes that differ from `proved`. Null if the proof fails.
    std::shared_ptr<Tables> try_proof(const Tables& proved) const;
    bool is_near(const Tables& last) const;
    void drop_unsafe_lids();
    void drop_unsafe_jobs();

    std::shared_ptr<const Tables> engine_;
    const Graph& graph_;
    repair::Draft draft_;
    std::vector<JobMoves> moves_;
};

}  // namespace weft::routing
