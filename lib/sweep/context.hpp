#pragma once

#include "config/settings.hpp"
#include "sweep/quarantine.hpp"
#include "sweep/routes.hpp"

namespace weft {

/// What every step of a sweep works with.
struct SweepContext {
    Fabric& fabric;
    SmpClient& smps;
    Scheduler& scheduler;
    Quarantine& quarantine;
    Log& log;
    std::shared_ptr<const Settings> settings;

    Place place(PortRef port) const { return {fabric[port.node].guid, port.number}; }
};

/// A Set that did not take.
struct Failure {
    /// Port 0 stands for the whole switch.
    Place place;
    SmpAttribute attribute;
    std::uint32_t modifier;
    std::string problem;
};

}  // namespace weft
