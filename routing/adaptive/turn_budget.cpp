#include "routing/adaptive/turn_budget.hpp"

#include "routing/proof/traffic.hpp"
#include "routing/repair/surviving_turns.hpp"

namespace weft::routing {

TurnBudget::TurnBudget(const Tables& proved, Rank rank)
    : proved_(proved),
      rank_(std::move(rank)),
      static_turns_(proved.evidence->dependencies->edges()),
      multicast_turns_(repair::tree_turns(*proved.evidence->wiring, proved, proved.base_multicast_sl())) {}

std::vector<proof::Dependency> TurnBudget::refused(const proof::DependencySet& turns) {
    if (!granted_) {
        if (fits_at_once(turns)) return {};
        find_static_turns();
    }
    std::vector<proof::Dependency> wanted = turns.edges_not_in(granted_->edges());
    std::ranges::stable_sort(wanted, {}, rank_);
    std::vector<proof::Dependency> unfit;
    for (const proof::Dependency& turn : wanted)
        if (!granted_->try_add({&turn, 1})) unfit.push_back(turn);
    return unfit;
}

proof::DependencyGraph TurnBudget::with(const proof::DependencySet& turns) const {
    proof::DependencySet all = static_turns_;
    all.add_all(turns);
    return proof::DependencyGraph::from(std::move(all)).value();
}

bool TurnBudget::fits_at_once(const proof::DependencySet& turns) const {
    proof::DependencySet all = static_turns_;
    all.add_all(turns);
    for (const proof::Dependency& turn : multicast_turns_) all.add(turn);
    return proof::find_cycle(all).empty();
}

/// After repairs the evidence has turns that no route takes any more, and which a restarted manager would not know.
void TurnBudget::find_static_turns() {
    const auto& wiring = proved_.evidence->wiring;
    if (!proved_.evidence->has_foreign_turns) {
        proof::Traffic traffic = proof::no_traffic(wiring, proved_);
        proof::add_routes(traffic, proved_, proof::all_destinations(*wiring), 0);
        static_turns_ = std::move(traffic.between_hosts);
    }
    granted_ = proof::DependencyGraph::from(static_turns_).value();
    // Only beside frozen switches can one of these fail, and the write order then withholds its link.
    for (const proof::Dependency& turn : multicast_turns_) granted_->try_add({&turn, 1});
}

}  // namespace weft::routing
