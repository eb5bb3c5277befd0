// Which virtual ports are let in, and their LIDs. Those take the routes of their physical ports, so no engine runs.
#pragma once

#include "events/problem.hpp"
#include "model/virtual_ports.hpp"
#include "plan/pkey_plan.hpp"
#include "plan/virtual_input.hpp"

namespace weft {

struct PlannedPort {
    std::uint16_t index = 0;
    Guid guid = 0;
    /// 0 if it borrows one.
    Lid lid = 0;

    bool operator==(const PlannedPort&) const = default;
};

struct CarrierPlan {
    Guid guid = 0;
    /// In order of index.
    std::vector<PlannedPort> ports;
    /// It has yet to answer, so whatever runs there keeps its routes, and its P_Keys on the switch port.
    bool is_unread = false;

    /// Null if the port is not let in.
    const PlannedPort* find(const VirtualPort& port) const;
    /// Whether it is let in, Active and at its LID.
    bool serves(const VirtualPort& port) const;
    bool operator==(const CarrierPlan&) const = default;
};

struct VirtualPlan {
    std::map<Place, CarrierPlan> carriers;
    /// LIDs that virtual ports may hold which we do not manage.
    std::vector<Lid> withheld;
    /// By carrier, the GUIDs that have left it, the oldest first.
    std::map<Place, std::shared_ptr<const std::vector<Guid>>> departed;
    std::vector<Problem> problems;

    /// The rest is news since the last plan. These have other virtual ports, or are no longer among `carriers`.
    std::set<Place> changed;
    /// Another host claims a GUID that runs at one of these, which may have lost it unnoticed.
    std::set<Place> contested;
    /// The LIDs to remember, and the GUIDs that left so long ago that theirs are free again.
    LidMap given;
    std::vector<Guid> forgotten;
};

/// Fills in `plan.virtual_ports` and `plan.lid_aliases`, once the physical ports have their LIDs.
void plan_virtual_ports(Plan& plan, const VirtualInput& found, const PlanInput& input);

/// Warns once of virtual ports that are running, and that the settings leave without routes. `previous` may be null.
void report_stranded_ports(const Plan& plan, const Plan* previous, EventSink& events);

/// Adds the hosts with other virtual ports to `plan.changed_nodes`, if that is set.
void add_changed_carriers(Plan& plan);

/// Null if the plan has no virtual ports for this physical port.
const CarrierPlan* carrier_plan(const Plan& plan, const Fabric& fabric, PortRef port);

/// `held` with these ports from index 1, of which those are in service that `plan` serves. It may be null.
Virtualization arranged(Virtualization held, const std::vector<VirtualPort>& ports, const CarrierPlan* plan);

/// The keys that the switch port before a carrier needs beside `own`, first those that it holds already.
PKeys keys_of_guests(PKeyPlan& policy, const CarrierPlan& carrier, const PKeys& own, const PKeys& held);

/// Whether the short way is open: only virtual ports have changed. The last plan must be on the wire in full.
bool can_follow_virtual_ports(const PlanInput& input);
std::optional<Plan> plan_for_virtual_ports(const PlanInput& input, const VirtualInput& found);

}  // namespace weft
