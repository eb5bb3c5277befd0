#pragma once

#include "plan/policy_plan.hpp"
#include "plan/qos_plan.hpp"

namespace weft {

/// The engines and their options, with what the proof must know of the other settings.
inline routing::RouterSettings router_settings(const Settings& settings) {
    routing::RouterSettings result = settings.routing;
    result.dropped_sls = ~deliverable_sls(settings);
    result.allow_credit_loops = settings.allow_credit_loops;
    result.policy_sls = policy_sls(settings);
    return result;
}

}  // namespace weft
