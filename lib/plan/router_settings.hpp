#pragma once

#include "plan/policy_plan.hpp"
#include "plan/qos_plan.hpp"
#include "routing/host/adaptive_option.hpp"

namespace weft {

/// The engines and their options, with what the proof must know of the other settings.
inline routing::RouterSettings router_settings(const Settings& settings) {
    routing::RouterSettings result = settings.routing;
    result.dropped_sls = ~deliverable_sls(settings);
    result.allow_credit_loops = settings.allow_credit_loops;
    result.timeout = settings.routing_timeout;
    if (settings.runs_adaptive_routing()) result.options.push_back({std::string(routing::kAdaptiveOption), "true"});
    return result;
}

/// Opens files and may wait for an engine, so it belongs off the loop. Throws an Error with the cause.
inline std::shared_ptr<const routing::Router> load_engines(const Settings& settings) {
    return std::make_shared<const routing::Router>(router_settings(settings));
}

}  // namespace weft
