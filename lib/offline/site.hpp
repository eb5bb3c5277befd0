// A subnet without a daemon, as `make_plan` takes it: from a topology or from a capture.
#pragma once

#include <nlohmann/json_fwd.hpp>

#include "plan/make_plan.hpp"
#include "policy/steering.hpp"

namespace weft {

struct Site {
    /// It runs: its links are Active and its ports have LIDs.
    Fabric fabric;
    /// With the partitions in force.
    Settings settings;
    policy::Steering steering;
    Avoided held;
    /// Each may be null.
    std::shared_ptr<const RoutingRecord> record;
    std::shared_ptr<const policy::Jobs> jobs;
};

Site site_of(Fabric topology, Settings settings);

/// `settings` replace the captured ones. Throws an Error that names `source`.
Site captured_site(const nlohmann::ordered_json& capture, const std::string& source, std::optional<Settings> settings);

}  // namespace weft
