#include "plan/virtual_admission.hpp"

#include "base/text.hpp"

namespace weft {
namespace {

constexpr std::size_t kMostRefusalsNamed = 4;
/// The last entries of an LFT are left for the marks in LinearFDBTop.
constexpr unsigned kEntriesForMark = 3;

}  // namespace

VirtualAdmission::VirtualAdmission(const VirtualInput& found, const LidMap& physical, const PlanInput& input,
                                   const VirtualPlan& before)
    : found_(found), physical_(physical), input_(input), before_(before) {
    if (found.carriers.empty()) return;
    unsigned highest = 0;
    for (const auto& [guid, range] : physical) {
        std::fill_n(taken_.begin() + range.first, range.count, true);
        highest = std::max<unsigned>(highest, range.first + range.count - 1);
    }
    // A smaller switch is left out of the routing anyway.
    if (const auto capacity = found.capacities.upper_bound(highest); capacity != found.capacities.end())
        end_ = std::max(std::min(end_, *capacity), kEntriesForMark) - kEntriesForMark;
    for (const Carrier& carrier : found.carriers)
        if (physical.contains(carrier.guid)) add_applicants(carrier);
    std::ranges::stable_sort(applicants_, {}, &Applicant::claim);
    owners_.reserve(applicants_.size());
    // Where a GUID runs twice and nothing of ours tells who had it first, either may be a thief.
    const auto is_unproven = [](const Applicant& a) { return a.claim == Claim::routed || a.claim == Claim::running; };
    std::unordered_map<Guid, unsigned> unproven;
    for (const Applicant& applicant : applicants_)
        if (is_unproven(applicant)) ++unproven[applicant.port->guid];
    for (const Applicant& applicant : applicants_) {
        std::string objection = objection_to(applicant);
        const auto rivals = unproven.find(applicant.port->guid);
        if (objection.empty() && applicant.claim >= Claim::routed && rivals != unproven.end() && rivals->second > 1)
            objection = fmt::format("its GUID {} runs in several places; stop the wrong one", guid_text(rivals->first));
        if (objection.empty())
            owners_.emplace(applicant.port->guid, &applicant);
        else
            refuse(applicant, objection);
    }
    grant_lids();
}

void VirtualAdmission::add_applicants(const Carrier& carrier) {
    if (!carrier.held) {
        for (const Lid lid : carrier.routed)
            if (!taken_[lid] && lid < end_) kept_.emplace(lid, &carrier);
        return;
    }
    const Lid target = physical_.at(carrier.guid).first;
    for (const std::vector<VirtualPort>* ports : {&carrier.held->ports, &carrier.held->waiting})
        for (const VirtualPort& port : *ports)
            applicants_.push_back({&carrier, &port, claim_of(carrier, port), target});
}

VirtualAdmission::Claim VirtualAdmission::claim_of(const Carrier& carrier, const VirtualPort& port) const {
    const auto planned = before_.carriers.find(carrier.place);
    if (planned != before_.carriers.end() && planned->second.find(port)) return Claim::planned;
    if (port.state != PortState::active) return Claim::starting;
    if (!port.needs_lid) return Claim::routed;
    if (!carrier.is_routed(port.lid)) return Claim::running;
    return remembered(port.guid) == port.lid ? Claim::routed_and_remembered : Claim::routed;
}

Lid VirtualAdmission::remembered(Guid guid) const {
    const auto found = input_.remembered_lids->find(guid);
    return found == input_.remembered_lids->end() ? 0 : found->second.first;
}

std::string VirtualAdmission::objection_to(const Applicant& applicant) {
    const Guid guid = applicant.port->guid;
    const bool is_new = applicant.claim != Claim::planned;
    if (guid == 0) return "it has no GUID; give it one on its host";
    if (physical_.contains(guid) ||
        (is_new && (found_.node_guids.contains(guid) || input_.known_hosts->contains(guid))))
        return fmt::format("its GUID {} is that of a physical port or node", guid_text(guid));
    if (const auto owner = owners_.find(guid); owner != owners_.end()) {
        const Carrier& other = *owner->second->carrier;
        if (input_.delta.virtual_ports.contains(applicant.carrier->place) && &other != applicant.carrier)
            contested_.insert(other.place);
        return fmt::format("its GUID {} is in use on {}", guid_text(guid), other.name);
    }
    // Only a master can have put it there, which counts for more than a route to a device that does not answer.
    if (applicant.claim <= Claim::routed_and_remembered) return {};
    if (const auto kept = kept_.find(remembered(guid)); kept != kept_.end())
        return fmt::format("its GUID {} may be in use on {}, which has yet to answer", guid_text(guid),
                           kept->second->name);
    if (std::ranges::count(found_.unseen, remembered(guid)) > 0)
        return fmt::format("its GUID {} may be in use behind a device that does not answer", guid_text(guid));
    return {};
}

void VirtualAdmission::refuse(const Applicant& applicant, const std::string& reason) {
    if (++refusals_ > kMostRefusalsNamed) return;
    problems_.push_back(
        {"virtual_port_problem",
         fmt::format("virtual port {} of {} is left out: {}", applicant.port->index, applicant.carrier->name, reason),
         {applicant.carrier->place.first}});
}

/// A frozen switch that sends the LID elsewhere than the physical port's could close a loop.
bool VirtualAdmission::fits_frozen_switches(Lid lid, Lid target) const {
    return std::ranges::all_of(found_.frozen_lfts, [&](const LftRow& row) {
        const routing::Forwarding lft(row);
        return lft.port(lid) == kNoPort || lft.port(lid) == lft.port(target);
    });
}

bool VirtualAdmission::grant(Applicant& applicant, unsigned lid) {
    if (lid == 0 || lid >= end_ || taken_[lid]) return false;
    const bool stays = applicant.claim < Claim::running && lid == applicant.port->lid;
    if (!stays && !fits_frozen_switches(lid, applicant.target)) return false;
    taken_[lid] = true;
    applicant.lid = lid;
    return true;
}

void VirtualAdmission::grant_lowest(const std::vector<Applicant*>& waiting, const std::vector<bool>& spared) {
    unsigned next = 1;
    for (Applicant* applicant : waiting)
        for (; applicant->lid == 0 && next < end_; ++next)
            if (!spared[next]) grant(*applicant, next);
}

Lid VirtualAdmission::routed_lid(const Applicant& applicant) const {
    const Lid lid = applicant.port->lid;
    if (applicant.claim >= Claim::running || !applicant.carrier->is_routed(lid)) return 0;
    const auto is_other_owner = [&](const LidMap::value_type& record) {
        return record.second.first == lid && record.first != applicant.port->guid;
    };
    const bool is_in_doubt = applicant.claim == Claim::routed && kept_.contains(lid);
    return is_in_doubt && std::ranges::any_of(*input_.remembered_lids, is_other_owner) ? 0 : lid;
}

void VirtualAdmission::grant_lids() {
    std::vector<Applicant*> waiting;
    for (Applicant& applicant : applicants_) {
        const auto owner = owners_.find(applicant.port->guid);
        if (applicant.port->needs_lid && owner != owners_.end() && owner->second == &applicant)
            waiting.push_back(&applicant);
    }
    const auto round = [&](auto lid_for) {
        std::erase_if(waiting, [&](Applicant* applicant) { return grant(*applicant, lid_for(*applicant)); });
    };
    round([&](const Applicant& a) {
        return a.claim == Claim::planned ? before_.carriers.at(a.carrier->place).find(*a.port)->lid : 0;
    });
    round([&](const Applicant& a) { return routed_lid(a); });
    // A switch that was cut off may still send a LID to the host that its owner has left.
    std::erase_if(kept_, [&](const auto& route) { return taken_[route.first]; });
    for (const auto& [lid, carrier] : kept_) taken_[lid] = true;
    round([&](const Applicant& a) { return remembered(a.port->guid); });
    if (waiting.empty()) return;

    for (const std::vector<Lid>* lids : {&found_.unseen, &found_.lent.withheld})
        for (const Lid lid : *lids) taken_[lid] = true;
    std::vector<bool> reserved(taken_.size());
    for (const auto& [guid, range] : *input_.remembered_lids)
        std::fill_n(reserved.begin() + range.first, range.count, true);
    round([&](const Applicant& a) {
        const bool runs = a.port->state == PortState::active && a.port->lid < end_;
        return runs && !reserved[a.port->lid] ? a.port->lid : 0;
    });
    grant_lowest(waiting, reserved);
    grant_lowest(waiting, std::vector<bool>(taken_.size()));
    for (const Applicant* applicant : waiting) {
        if (applicant->lid != 0) continue;
        owners_.erase(applicant->port->guid);
        refuse(*applicant, "no LID is left that fits every switch; lower lmc, or split the subnet");
    }
}

routing::LidAliases VirtualAdmission::fill_in(VirtualPlan& plan) {
    routing::LidAliases aliases;
    for (const Carrier& carrier : found_.carriers)
        if (physical_.contains(carrier.guid)) plan.carriers[carrier.place] = {carrier.guid, {}, !carrier.held};
    for (const auto& [lid, carrier] : kept_) aliases.push_back({lid, physical_.at(carrier->guid).first});
    std::set<Lid> withheld(found_.lent.withheld.begin(), found_.lent.withheld.end());
    for (const auto& [guid, owner] : owners_) {
        plan.carriers[owner->carrier->place].ports.push_back({owner->port->index, guid, owner->lid});
        if (owner->lid != 0) aliases.push_back({owner->lid, owner->target});
        withheld.erase(owner->lid);
    }
    for (auto& [place, carrier] : plan.carriers) std::ranges::sort(carrier.ports, {}, &PlannedPort::index);
    plan.withheld.assign(withheld.begin(), withheld.end());
    plan.contested = contested_;
    plan.problems = problems_;
    if (refusals_ > kMostRefusalsNamed)
        plan.problems.emplace_back(FindingCode("virtual_port_problem"),
                                   fmt::format("{} more virtual ports are left out", refusals_ - kMostRefusalsNamed));
    std::ranges::sort(aliases);
    return aliases;
}

}  // namespace weft
