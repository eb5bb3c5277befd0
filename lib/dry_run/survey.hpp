// What each device says of NVIDIA's features, read with Gets alone, so that a site can confirm the layouts.
#pragma once

#include "base/task.hpp"
#include "model/fabric.hpp"
#include "transport/smp_client.hpp"

namespace weft {

struct Survey {
    /// By what they say, the names of the switches and of the adapters' ports.
    std::map<std::string, std::vector<std::string>> answers;
    std::size_t adaptive_switches = 0;

    /// Up to `most_names` names for each answer.
    std::string text(std::size_t most_names) const;
};

/// Other vendors' devices are not asked.
TaskFor<Survey> survey_devices(const Fabric& fabric, SmpClient& smps, Scheduler& scheduler);

}  // namespace weft
