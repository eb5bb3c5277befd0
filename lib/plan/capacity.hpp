#pragma once

#include "plan/plan.hpp"

namespace weft {

/// Where the fabric and the settings do not fit together.
struct CapacityProblems {
    /// Those that no plan can include.
    std::set<Guid> switches;
    std::vector<Problem> problems;
};

CapacityProblems find_capacity_problems(const Fabric& fabric, const LidMap& lids, const Settings& settings);

}  // namespace weft
