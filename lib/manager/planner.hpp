#pragma once

#include "base/task.hpp"
#include "plan/plan.hpp"
#include "state/lid_memory.hpp"
#include "sweep/context.hpp"

namespace weft {

/// Makes the plan for the model, with the routing done off the loop.
class Planner {
public:
    Planner(SweepContext& context, Store& store) : context_(context), memory_(store, context.log) {}

    void use(std::shared_ptr<const routing::Router> router);
    /// We are no longer the one who programs the fabric.
    void forget();
    Task update();

    /// Nothing if no engine could route the fabric as it is.
    const std::optional<Plan>& plan() const { return plan_; }
    /// The last update produced new tables.
    bool rerouted() const { return rerouted_; }
    const std::vector<routing::PassedOver>& passed_over() const { return passed_over_; }
    const std::vector<std::string>& problems() const { return problems_; }

private:
    Avoided find_misfits(const LidMap& lids);
    void report(std::vector<std::string> problems);
    void report(const routing::Outcome& outcome);

    SweepContext& context_;
    LidMemory memory_;
    std::shared_ptr<const routing::Router> router_;
    std::shared_ptr<const routing::Tables> tables_;
    std::optional<Plan> plan_;
    bool is_first_ = true;
    bool must_reroute_ = false;
    bool rerouted_ = false;
    std::vector<routing::PassedOver> passed_over_;
    std::vector<std::string> problems_;
};

}  // namespace weft
