#include "routing/transition/write_order.hpp"

#include <tbb/parallel_for.h>

#include <algorithm>
#include <utility>

#include "routing/proof/changed_entries.hpp"
#include "routing/proof/group_traffic.hpp"
#include "routing/transition/lid_order.hpp"
#include "routing/transition/multicast_turns.hpp"

namespace weft::routing {

WriteOrder::WriteOrder(std::shared_ptr<const Tables> wanted, Holdings held)
    : wanted_(std::move(wanted)), held_(std::move(held)), stages_(held_.lfts.size()) {
    for (std::size_t id = 0; id < held_.lfts.size(); ++id)
        row_length_ = std::max({row_length_, wanted_->lfts[id]->size(), held_.lfts[id] ? held_.lfts[id]->size() : 0});
    proof::ChangedEntries changes(*wanted_->evidence->wiring, row_length_);
    changes.compare(held_.lfts, wanted_->lfts);
    std::vector<std::uint32_t> lids;
    for (std::uint32_t lid = 0; lid < row_length_; ++lid)
        if (changes.contains(lid)) lids.push_back(lid);
    std::optional<proof::DependencyGraph> dependencies = wanted_->evidence->dependencies;
    if (dependencies) {
        MulticastFit fit = fit_multicast(*wanted_, held_.multicast, held_.keeps_masks, *dependencies);
        withheld_multicast_ = std::move(fit.withheld);
        fits_multicast_ = fit.is_safe;
    }
    compare_groups(!lids.empty());
    std::optional<LidOrder> order;
    if (!lids.empty()) order.emplace(*this, std::move(changes), dependencies);
    std::vector<std::uint32_t> removed;
    for (const std::uint32_t lid : lids) {
        if (only_loses_entries(lid))
            removed.push_back(lid);
        else
            order->add(lid);
    }
    for (const std::uint32_t lid : removed) order->remove(lid);
    schedule_groups();
    if (!groups_.empty() && stage_count_ > 1 && !must_drain_ && dependencies)
        must_drain_ = !narrowed_groups_fit(*dependencies);
}

void WriteOrder::compare_groups(bool moves_ports) {
    const auto is_null = [](const GroupRow& row) { return !row; };
    if (wanted_->groups.empty() && std::ranges::all_of(held_.groups, is_null)) return;
    const Graph& graph = *wanted_->evidence->wiring;
    held_.groups.resize(graph.switches.size());
    for (const SwitchId id : graph.switch_ids()) {
        const GroupRow wanted = wanted_->groups.empty() ? nullptr : wanted_->groups[id];
        if (!held_.lfts[id]) held_.groups[id] = wanted;
        PortSet closed;
        for (const LinkId link : graph.links_from(id))
            if (moves_ports && held_.lfts[id] && held_.groups[id] != nullptr && held_.closed[link])
                closed.set(graph.port(link));
        groups_.emplace_back(held_.groups[id], wanted, closed);
    }
}

void WriteOrder::schedule_groups() {
    tbb::parallel_for(std::size_t{0}, groups_.size(),
                      [&](std::size_t id) { groups_[id].schedule(stages_[id], stage_count_); });
    for (const GroupChange& change : groups_) stage_count_ = std::max(stage_count_, change.stage_count());
}

/// Whether packets that are still on the ports which stage 0 takes out of groups can do no harm afterwards.
bool WriteOrder::narrowed_groups_fit(proof::DependencyGraph& dependencies) const {
    const auto& wiring = wanted_->evidence->wiring;
    Tables before = *wanted_;
    before.groups = held_.groups;
    std::vector<std::atomic<bool>> is_narrowed(row_length_);
    tbb::parallel_for(std::size_t{0}, groups_.size(), [&](std::size_t id) {
        if (held_.lfts[id]) before.lfts[id] = held_.lfts[id];
        PortSet open;
        for (const LinkId link : wiring->links_from(id)) open[wiring->port(link)] = !held_.closed[link];
        groups_[id].find_narrowed(open, is_narrowed);
    });
    std::vector<proof::Destination> by_lid = proof::destinations_by_lid(*wiring);
    by_lid.resize(std::max(by_lid.size(), row_length_));
    for (const LidAlias& alias : wanted_->aliases)
        if (std::max(alias.alias, alias.lid) < by_lid.size()) by_lid[alias.alias] = by_lid[alias.lid];
    std::vector<proof::Destination> narrowed;
    for (std::size_t lid = 0; lid < row_length_; ++lid)
        if (is_narrowed[lid]) narrowed.push_back({by_lid[lid].endpoint, static_cast<std::uint16_t>(lid)});
    if (narrowed.empty()) return true;
    const proof::DependencySet turns = proof::follow_groups(wiring, before, narrowed).between_hosts;
    return dependencies.try_add(turns.edges_not_in(dependencies.edges()));
}

bool WriteOrder::only_loses_entries(std::uint32_t lid) const {
    for (std::size_t id = 0; id < held_.lfts.size(); ++id) {
        const Row& wanted = wanted_->lfts[id];
        // A switch that is left out keeps its row.
        if (held_.lfts[id] && held_.lfts[id] != wanted && Forwarding(wanted).port(lid) != WEFT_NO_PORT) return false;
    }
    return true;
}

std::pair<std::uint16_t, std::uint16_t> WriteOrder::changed_lids(std::uint32_t switch_number) const {
    std::pair<std::uint16_t, std::uint16_t> lids{UINT16_MAX, 0};
    if (!groups_.empty()) lids = groups_[switch_number].changed_lids();
    for (const PortMove move : stages_[switch_number])
        lids = {std::min(lids.first, move.lid), std::max(lids.second, move.lid)};
    return {std::min(lids.first, lids.second), lids.second};
}

std::vector<GroupRow> WriteOrder::groups_after(unsigned stage) const {
    std::vector<GroupRow> rows(stages_.size());
    for (std::size_t id = 0; id < groups_.size(); ++id) rows[id] = groups_[id].after(stage, stages_[id]);
    return rows;
}

std::vector<Row> WriteOrder::rows_after(unsigned stage) const {
    std::vector<Row> rows(stages_.size());
    for (std::size_t id = 0; id < stages_.size(); ++id) {
        const auto is_due = [&](PortMove change) {
            return stage == 0 ? change.is_cleared_first() : change.stage() == stage;
        };
        if (std::ranges::none_of(stages_[id], is_due)) continue;
        if (std::ranges::max(stages_[id], {}, &PortMove::stage).stage() <= stage &&
            wanted_->lfts[id]->size() == row_length_) {
            rows[id] = wanted_->lfts[id];
            continue;
        }
        std::vector<std::uint8_t> row = *held_.lfts[id];
        row.resize(row_length_, WEFT_NO_PORT);
        for (const PortMove change : stages_[id]) {
            if (change.stage() <= stage)
                row[change.lid] = wanted_->forwarding(id).port(change.lid);
            else if (change.is_cleared_first())
                row[change.lid] = WEFT_NO_PORT;
        }
        rows[id] = std::make_shared<const std::vector<std::uint8_t>>(std::move(row));
    }
    return rows;
}

}  // namespace weft::routing
