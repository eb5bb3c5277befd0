// Judges what hosts claim for their virtual ports. Whoever has a GUID or a LID keeps it.
#pragma once

#include "plan/virtual_plan.hpp"

namespace weft {

class VirtualAdmission {
public:
    /// `physical` are the LIDs of the physical ports, which come first.
    VirtualAdmission(const VirtualInput& found, const LidMap& physical, const PlanInput& input,
                     const VirtualPlan& before);

    /// The carriers, the problems, and what is withheld and contested. Returns the LIDs that need routes.
    routing::LidAliases fill_in(VirtualPlan& plan);
    /// Whether a virtual port has been let in with this GUID.
    bool has(Guid guid) const { return owners_.contains(guid); }

private:
    /// The best claim to a GUID comes first.
    enum class Claim { planned, routed_and_remembered, routed, running, starting };
    struct Applicant {
        const Carrier* carrier;
        const VirtualPort* port;
        Claim claim;
        /// That of its physical port.
        Lid target;
        Lid lid = 0;
    };

    void add_applicants(const Carrier& carrier);
    Claim claim_of(const Carrier& carrier, const VirtualPort& port) const;
    Lid remembered(Guid guid) const;
    /// Why it cannot have its GUID, or empty.
    std::string objection_to(const Applicant& applicant);
    void refuse(const Applicant& applicant, const std::string& reason);
    /// The LID that it runs with and that its switch sends to it. 0 if the owner of that may be on an unread carrier.
    Lid routed_lid(const Applicant& applicant) const;
    void grant_lids();
    bool grant(Applicant& applicant, unsigned lid);
    void grant_lowest(const std::vector<Applicant*>& waiting, const std::vector<bool>& spared);
    bool fits_frozen_switches(Lid lid, Lid target) const;

    const VirtualInput& found_;
    const LidMap& physical_;
    const PlanInput& input_;
    const VirtualPlan& before_;
    std::vector<Applicant> applicants_;
    std::unordered_map<Guid, const Applicant*> owners_;
    /// The LIDs that lead to carriers which have yet to answer.
    std::map<Lid, const Carrier*> kept_;
    std::vector<bool> taken_ = std::vector<bool>(kMaxUnicastLid + 1);
    /// No LID from here on fits every switch.
    unsigned end_ = kMaxUnicastLid + 1;
    std::set<Place> contested_;
    std::vector<Problem> problems_;
    std::size_t refusals_ = 0;
};

}  // namespace weft
