// Puts a plan's virtual ports onto the wire, around the programming of all else.
//
// Keys are taken from virtual ports before any port is given one. A virtual port is made Active when its routes and
// its P_Keys are in place, and the SA knows it. A host that is slow is left for a later sweep.
#pragma once

#include "manager/role.hpp"
#include "manager/virtual_hosts.hpp"
#include "plan/virtual_plan.hpp"

namespace weft {

/// For a new plan, before anything is published: the model lists those virtual ports as in service that it serves.
void admit_virtual_ports(const Services& services, const Plan& plan);

class VirtualSetup {
public:
    VirtualSetup(const Services& services, VirtualHosts& hosts, const Plan& plan);

    /// Before the physical ports are programmed.
    Task revoke();
    /// After that. Without routes, only index 0 is made Active.
    Task finish(bool has_routes);

private:
    using Change = VirtualTrial::Change;

    struct Goal {
        VirtualPort* port;
        /// Without these it is to be made Active, with `lid`.
        std::optional<PKeys> pkeys;
        Lid lid = 0;
    };
    /// The work on one physical port.
    struct Job {
        VirtualHosts::Host host;
        PortRef physical;
        const CarrierPlan* plan;
        /// From index 0.
        std::vector<VirtualPort> ports;
        std::vector<Goal> goals;
        /// These have their P_Keys, or will once the goals are met.
        std::set<std::uint16_t> keyed;
        bool has_failed = false;
        bool is_put_off = false;
    };

    const PKeys& keys_of(const Job& job, const VirtualPort& port);
    void plan_revocation(Job& job);
    void plan_grants(Job& job);
    void plan_activation(Job& job, bool has_routes);
    /// `needs_turn` is false for what must not wait until the device is on trial.
    Task write(Change change, bool needs_turn);
    Task write(Job& job, Change change);
    void note_failure(Job& job, const VirtualWriter& writer);
    void store(const Job& job, bool lists_goals) const;
    void conclude(Job& job);

    const Services& services_;
    const SweepContext& context_;
    const Fabric& fabric_;
    VirtualHosts& hosts_;
    const Plan& plan_;
    std::optional<PKeyPlan> policy_;
    std::uint64_t fingerprint_ = 0;
    std::vector<Job> jobs_;
    /// They are about to get our SM LID.
    std::vector<PortRef> called_over_;
};

}  // namespace weft
