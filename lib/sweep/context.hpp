#pragma once

#include "config/settings.hpp"
#include "state/key_memory.hpp"
#include "sweep/quarantine.hpp"
#include "sweep/routes.hpp"

namespace weft {

/// A sign that somebody else has written to a device.
struct Drift {
    /// "the table of switch leaf1"
    std::string what;
    /// It is on a host's own port, which that host can write at will.
    bool is_on_host = false;

    auto operator<=>(const Drift&) const = default;
};

/// What every step of a sweep works with.
struct SweepContext {
    Fabric& fabric;
    SmpClient& smps;
    Scheduler& scheduler;
    Quarantine& quarantine;
    const KeyMemory& keys;
    Log& log;
    std::shared_ptr<const Settings> settings;

    Place place(PortRef port) const { return fabric.place(port); }
    Drift drift_at(PortRef port, std::string what) const {
        return {std::move(what), !fabric[port.node].is_switch() && port != fabric.local};
    }
    /// The M_Keys to try on whatever is behind this port, the likeliest first.
    std::vector<std::uint64_t> keys_behind(PortRef port) const;
    /// The same for a port whose GUID is known.
    std::vector<std::uint64_t> keys_of(Guid port_guid) const;
};

/// A Set that did not take.
struct Failure {
    /// Port 0 stands for the whole switch.
    Place place;
    SmpAttribute attribute;
    std::uint32_t modifier;
    std::string problem;
    bool answered = true;
    /// The device acknowledged the Set, and kept its old values.
    bool was_forgotten = false;
};

}  // namespace weft
