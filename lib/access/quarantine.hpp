// Devices and links that are kept out of the subnet for a while, so that they do not hold the rest back.
#pragma once

#include <map>

#include "base/scheduler.hpp"
#include "events/event.hpp"
#include "events/problem.hpp"
#include "plan/network_builder.hpp"

namespace weft {

enum class DeviceFault {
    /// What is behind this port does not answer, or answers nonsense. It is not part of the model.
    unusable_peer,
    /// This port, or for port 0 the whole switch, does not take Sets. It is not programmed, and carries routes only
    /// where there is no other way.
    refuses_sets,
    /// The agent of this end port has stopped answering, but its links are Active. The model keeps it as it was; it
    /// is asked nothing, and otherwise treated like one that refuses Sets.
    silent,
    /// SMPs do not get across this link between switches, although both answer. It is treated as unstable.
    loses_smps,
    /// This link flaps or reports errors. It stays Active but carries no routes, unless it is the only way.
    unstable,
    /// The switch answers an error for this port's PortInfo, so the port counts as down.
    unreadable_port,
};

/// What it costs an SMP to cross a link, by either end, or for port 0 to pass through a switch. A plain hop costs 1.
using PathCosts = std::map<Place, unsigned>;

class Quarantine {
public:
    using Case = std::pair<Place, DeviceFault>;
    /// Called when a case has served its time, with the number of times in a row that it has been held.
    /// The callee releases it, extends it, or leaves it to be released by a full sweep.
    using OnDue = std::function<void(const Case&, unsigned attempts)>;

    /// `fabric` gives the names for the log.
    Quarantine(const Fabric& fabric, Scheduler& scheduler, EventSink& events, OnDue on_due)
        : fabric_(fabric), scheduler_(scheduler), events_(events), on_due_(std::move(on_due)) {}

    /// Logs the complaint unless it is already standing. Each hold soon after the last takes twice as long.
    /// `far` is the other end, if the fault is a cable's.
    void hold(const Case& which, Problem problem, Place far = {});
    void extend(const Case& which);
    /// It is due again in a second, and this time does not count.
    void postpone(const Case& which);
    void release(const Case& which);
    std::vector<Place> release_all(DeviceFault fault);
    bool holds(const Case& which) const;
    /// Of a case that is held.
    const Problem& problem_of(const Case& which) const { return records_.at(which).problem; }

    /// Whether nothing can be written to this port, or for port 0 to the switch.
    bool is_frozen(Place place) const {
        return holds({place, DeviceFault::refuses_sets}) || holds({place, DeviceFault::silent});
    }
    /// An SMP was lost on a way that leaves by this port. For a while, directed routes prefer others.
    void suspect(Place place);

    Avoided avoided() const;
    /// For new directed routes, which stand until there are new tolls.
    const PathCosts& take_costs() { return costs_taken_ = costs(); }
    bool has_new_costs() const { return costs() != costs_taken_; }
    std::vector<Problem> problems() const;

private:
    struct Record {
        explicit Record(Scheduler& scheduler) : timer(scheduler) {}
        Timer timer;
        /// Empty after release, while the strikes are still remembered.
        Problem problem;
        unsigned attempts = 0;
    };

    struct Suspicion {
        unsigned count = 0;
        Time last{};
    };

    PathCosts costs() const;

    const Fabric& fabric_;
    Scheduler& scheduler_;
    EventSink& events_;
    OnDue on_due_;
    std::map<Case, Record> records_;
    std::map<Place, Suspicion> suspicions_;
    PathCosts costs_taken_;
};

}  // namespace weft
