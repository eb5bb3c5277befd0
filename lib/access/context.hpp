#pragma once

#include "access/directed_routes.hpp"
#include "access/quarantine.hpp"
#include "config/settings.hpp"
#include "state/key_memory.hpp"

namespace weft {

/// A sign that somebody else has written to a device.
struct Drift {
    /// "the table of switch leaf1"
    std::string what;
    /// It is on a host's own port, which that host can write at will.
    bool is_on_host = false;
    Place place;

    auto operator<=>(const Drift&) const = default;
};

/// `table` is as in "the multicast table of switch leaf1".
void report_drift(EventSink& events, std::string_view table, Place place);

/// For packets that took a cleared entry to leave the fabric. A stalled link may hold one for its whole
/// head-of-queue lifetime, but a pause that long would break connections, and the same lifetime ends a deadlock.
constexpr auto kDrainTime = 20ms;

/// What every step of a sweep works with.
struct SweepContext {
    const Fabric& fabric;
    Held held;
    SmpClient& smps;
    Scheduler& scheduler;
    Quarantine& quarantine;
    const KeyMemory& keys;
    EventSink& events;
    std::shared_ptr<const Settings> settings;

    Place place(PortRef port) const { return fabric.place(port); }
    Drift drift_at(PortRef port, std::string what) const {
        return {std::move(what), !fabric[port.node].is_switch() && port != fabric.local, fabric.place(port)};
    }
    /// The M_Keys to try on whatever is behind this port, the likeliest first.
    std::vector<std::uint64_t> keys_behind(PortRef port) const;
    /// The same for a port whose GUID is known.
    std::vector<std::uint64_t> keys_of(Guid port_guid) const;
    /// With those of earlier settings too. For a port that does not make us wait for each wrong one.
    std::vector<std::uint64_t> all_keys_of(Guid port_guid) const;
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
    /// For an SMP to a switch that was sent beside the sweeps, which change the directed routes: the one it took.
    std::optional<Route> route;
};

}  // namespace weft
