// Routings that are made side by side, and chosen from by their worst link.
#pragma once

#include <limits>
#include <memory>

#include "plugins/auto/draft.hpp"
#include "routing/algo/layered/lane_graph.hpp"

namespace weft::routing {

/// Routing it with every engine takes a few milliseconds.
bool is_small(const Graph& graph);

struct Candidate {
    /// Goes before its explanation.
    std::string preface;
    /// Fills in a Result, and returns false if it has not.
    std::function<bool(Result&)> route;
    /// Whether it has to be checked for credit loops.
    bool may_deadlock = false;
};

class Contest {
public:
    /// Detours may use `lanes`, so the caller must set the maps for those.
    Contest(const Graph& graph, const Options& options, TurnLanes lanes = {});

    /// For a shape on which the engines for any graph are far behind, unless the fabric is small.
    void settle_early();
    /// Does nothing once the best is near the lower bound. Of equals the first wins, and a later round must be clearly
    /// better.
    void hold_round(const std::vector<Candidate>& candidates, bool with_detours = true);
    /// There must have been a candidate that routed.
    void submit(Result& result) const { best_.draft->submit(best_.preface, result); }

private:
    struct Entry {
        std::string preface;
        std::unique_ptr<Draft> draft;
        float weighted_load = std::numeric_limits<float>::infinity();
    };

    Entry run(const Candidate& candidate) const;

    const Graph& graph_;
    const TurnLanes lanes_;
    /// The operator's hints rule out paths of our own.
    const bool allows_detours_;
    const float bound_;
    /// No further round is held at this weighted load.
    float good_enough_;
    Entry best_;
};

}  // namespace weft::routing
