#include "plan/lid_assignment.hpp"

#include <map>

namespace weft {
namespace {

constexpr unsigned kLidSpace = kMaxUnicastLid + 1;

struct Applicant {
    Guid guid;
    unsigned count;
    Lid held;
    Lid remembered;
    bool running;
    bool is_local;
};

std::vector<Applicant> applicants_of(const Fabric& fabric, const std::vector<PortRef>& ports, const LidMap& remembered,
                                     const Settings& settings) {
    std::vector<Applicant> result;
    for (const PortRef ref : ports) {
        const Node& node = fabric[ref.node];
        const Port& port = fabric[ref];
        const bool takes_lmc = !node.is_switch() || (settings.lmc_esp0 && node.switch_info[IB_SW_ENHANCED_PORT0_F]);
        const auto memory = remembered.find(port.guid);
        result.push_back({port.guid, takes_lmc ? 1U << settings.lmc : 1U, port.lid(),
                          memory == remembered.end() ? Lid{0} : memory->second.first, fabric.is_running(ref),
                          ref == fabric.local});
    }
    std::ranges::sort(result, {}, [](const Applicant& a) { return std::pair{!a.is_local, a.guid}; });
    return result;
}

class LidSpace {
public:
    LidSpace(const Fabric& fabric, const std::vector<Applicant>& applicants, LidMap settled)
        : granted(std::move(settled)) {
        if (granted.empty()) granted.reserve(applicants.size());
        unsigned needed = 1;
        for (const auto& [guid, range] : granted) {
            std::fill_n(taken_.begin() + range.first, range.count, true);
            needed += range.count;
        }
        for (const Applicant& applicant : applicants) needed += applicant.count;
        // Stay within the smallest table that can hold the subnet. A smaller switch is left out of the routing.
        unsigned largest = 0;
        for (const Node& node : fabric.nodes) {
            const unsigned capacity =
                node.is_switch() ? std::min(node.switch_info[IB_SW_LINEAR_FDB_CAP_F], kLidSpace) : 0;
            largest = std::max(largest, capacity);
            if (capacity >= needed) preferred_end_ = std::min(preferred_end_, capacity);
        }
        if (largest) end_ = largest;
        preferred_end_ = std::min(preferred_end_, end_);
    }

    void withhold(Lid lid) {
        taken_[lid] = true;
        lent_[lid] = false;
    }
    void lend(const std::vector<Lid>& lids) {
        for (const Lid lid : lids) {
            if (!taken_[lid]) lent_[lid] = true;
            taken_[lid] = true;
        }
    }
    void reclaim() {
        for (unsigned lid = 0; lid < kLidSpace; ++lid)
            if (lent_[lid]) taken_[lid] = false;
        searched_up_to_.clear();
    }
    void reserve(LidRange range) { std::fill_n(reserved_.begin() + range.first, range.count, true); }

    /// Running ports may lie beyond the preferred end: a small switch that joins must not renumber them.
    bool grant(const Applicant& applicant, unsigned lid, bool spare_reserved = false) {
        const unsigned last = lid + applicant.count;
        const unsigned end = applicant.running && lid == applicant.held ? end_ : preferred_end_;
        if (lid == 0 || lid % applicant.count != 0 || last > end) return false;
        for (unsigned one = lid; one < last; ++one)
            if (taken_[one] || (spare_reserved && reserved_[one])) return false;
        std::fill_n(taken_.begin() + lid, applicant.count, true);
        granted[applicant.guid] = {static_cast<Lid>(lid), static_cast<std::uint16_t>(applicant.count)};
        return true;
    }

    bool grant_lowest(const Applicant& applicant, bool spare_reserved) {
        unsigned& next = searched_up_to_[{applicant.count, spare_reserved}];
        for (; next < preferred_end_; next += applicant.count)
            if (grant(applicant, next, spare_reserved)) return true;
        return false;
    }

    LidMap granted;

private:
    unsigned end_ = kLidSpace;
    unsigned preferred_end_ = kLidSpace;
    std::vector<bool> taken_ = std::vector<bool>(kLidSpace);
    std::vector<bool> lent_ = std::vector<bool>(kLidSpace);
    std::vector<bool> reserved_ = std::vector<bool>(kLidSpace);
    std::map<std::pair<unsigned, bool>, unsigned> searched_up_to_;
};

LidMap grant_lids(LidSpace space, std::vector<Applicant> waiting, const LidMap& remembered, const Settings& settings,
                  bool first_sweep, const std::vector<Lid>& unseen, const LidMap& in_force, const LentLids& lent) {
    const auto round = [&](auto grant) { std::erase_if(waiting, grant); };
    const bool keeps_lids = !(first_sweep && settings.reassign_lids);
    if (keeps_lids) {
        round([&](const Applicant& a) {
            const auto given = in_force.find(a.guid);
            return a.running && given != in_force.end() && space.grant(a, given->second.first);
        });
        if (first_sweep && settings.honor_guid2lid_file)
            round([&](const Applicant& a) { return space.grant(a, a.remembered); });
        round([&](const Applicant& a) { return a.running && a.held == a.remembered && space.grant(a, a.held); });
    }
    // A host can show any LID, so that alone does not take one from a running virtual port.
    space.lend(lent.running);
    if (keeps_lids) round([&](const Applicant& a) { return a.running && space.grant(a, a.held); });
    if (keeps_lids) round([&](const Applicant& a) { return space.grant(a, a.remembered); });
    space.lend(lent.withheld);
    for (const Lid lid : unseen) space.withhold(lid);
    if (keeps_lids && !waiting.empty()) {
        for (const auto& [guid, range] : remembered)
            if (!space.granted.contains(guid)) space.reserve(range);
        round([&](const Applicant& a) { return space.grant(a, a.held, true); });
    }
    round([&](const Applicant& a) { return space.grant_lowest(a, true); });
    round([&](const Applicant& a) { return space.grant_lowest(a, false); });
    if (!waiting.empty()) space.reclaim();
    round([&](const Applicant& a) { return space.grant_lowest(a, false); });
    return std::move(space.granted);
}

}  // namespace

LidMap assign_lids(const Fabric& fabric, const LidMap& remembered, const Settings& settings, bool first_sweep,
                   const std::vector<Lid>& unseen, const LidMap& in_force, const LentLids& lent) {
    const std::vector<Applicant> waiting = applicants_of(fabric, fabric.end_ports(), remembered, settings);
    return grant_lids({fabric, waiting, {}}, waiting, remembered, settings, first_sweep, unseen, in_force, lent);
}

LidMap add_lids(const Fabric& fabric, const std::vector<PortRef>& ports, LidMap settled, const LidMap& remembered,
                const Settings& settings, const LidMap& in_force, const LentLids& lent) {
    const std::vector<Applicant> waiting = applicants_of(fabric, ports, remembered, settings);
    for (const Applicant& applicant : waiting) settled.erase(applicant.guid);
    return grant_lids({fabric, waiting, std::move(settled)}, waiting, remembered, settings, false, {}, in_force, lent);
}

}  // namespace weft
