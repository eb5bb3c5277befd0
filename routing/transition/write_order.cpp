#include "routing/transition/write_order.hpp"

#include <algorithm>

#include "routing/proof/changed_entries.hpp"
#include "routing/repair/lanes.hpp"
#include "routing/transition/multicast_turns.hpp"

namespace weft::routing {

/// Orders the entries of one LID at a time.
class LidOrder {
public:
    LidOrder(WriteOrder& order, proof::ChangedEntries changes, std::optional<proof::DependencyGraph> dependencies)
        : order_(order),
          changes_(std::move(changes)),
          tables_(*order.wanted_),
          graph_(*tables_.evidence->wiring),
          destinations_(proof::destinations_by_lid(graph_)),
          dependencies_(std::move(dependencies)),
          sls_(tables_.class_count > 0 && !tables_.path_sls.empty() ? WEFT_SLS : 1),
          entries_(graph_.switches.size()),
          visits_(graph_.links.size() * 2 * sls_) {
        for (const SwitchId id : graph_.switch_ids()) {
            const Row& held = order.held_.lfts[id];
            rows_.push_back({*tables_.lfts[id], held ? *held : *tables_.lfts[id],
                             held && std::ranges::any_of(graph_.links_from(id),
                                                         [&](LinkId link) { return order.held_.closed[link]; })});
            if (rows_.back().has_closed_link) with_closed_links_.push_back(id);
        }
    }

    void add(std::uint32_t lid) {
        start(lid);
        if (is_host_traffic() && !add_host_traffic()) {
            ++order_.paused_lids_;
            order_.must_drain_ = true;
            for (const SwitchId id : affected_)
                entries_[id].cleared_first |= entries_[id].changes && entries_[id].in_use;
        }
        last_stage_in_use_ = 0;
        for (const bool in_use : {true, false})
            for (const SwitchId id : affected_)
                if (entries_[id].changes && entries_[id].in_use == in_use) assign_stage(id);
    }

    /// For a LID that only loses entries, after all the others. Nothing waits for those, so they go first of all.
    void remove(std::uint32_t lid) {
        start(lid);
        // Packets that are still under way matter only if other routes are about to move.
        if (order_.stage_count_ > 1 && !order_.must_drain_ && is_host_traffic())
            order_.must_drain_ = !add_host_traffic();
        for (const SwitchId id : affected_) {
            if (entries_[id].changes)
                order_.stages_[id].push_back({static_cast<std::uint16_t>(lid), WriteOrder::kClearedFirst});
        }
    }

private:
    struct Entry {
        /// The rest is about this LID.
        std::uint32_t lid = WEFT_NONE;
        LinkId before = WEFT_NONE, after = WEFT_NONE;
        bool changes = false;
        bool cleared_first = false;
        /// By host traffic, under the new routing and under the old.
        bool in_use = false, was_in_use = false;
        /// The stage after which the whole path from here is new; -1 until known.
        int ready = -1;
    };
    struct Rows {
        std::span<const std::uint8_t> wanted, held;
        bool has_closed_link;
    };
    struct Visit {
        std::uint32_t lid = WEFT_NONE;
        std::uint16_t vls = 0;
    };

    void start(std::uint32_t lid) {
        lid_ = lid;
        for (const SwitchId id : with_closed_links_)
            if (entry_at(id).cleared_first) changes_.add(id, lid);
        if (auto few = changes_.affected(lid, tables_.lfts))
            affected_ = std::move(*few);
        else
            affected_.assign(graph_.switch_ids().begin(), graph_.switch_ids().end());
        constexpr std::size_t kRowsAhead = 16;
        for (std::size_t n = 0; n < affected_.size(); ++n) {
            const Rows& ahead = rows_[affected_[std::min(n + kRowsAhead, affected_.size() - 1)]];
            for (const auto row : {ahead.wanted, ahead.held})
                if (lid_ < row.size()) __builtin_prefetch(&row[lid_]);
            entry_at(affected_[n]);
        }
    }

    Entry& entry_at(SwitchId id) {
        if (entries_[id].lid == lid_) return entries_[id];
        const Rows& rows = rows_[id];
        const std::uint8_t wanted = lid_ < rows.wanted.size() ? rows.wanted[lid_] : WEFT_NO_PORT;
        const std::uint8_t held = lid_ < rows.held.size() ? rows.held[lid_] : WEFT_NO_PORT;
        const LinkId before = graph_.link_at(id, held);
        // A stale entry must not start to carry traffic when its link opens.
        const bool is_stale = rows.has_closed_link && before != WEFT_NONE && order_.held_.closed[before];
        return entries_[id] = {lid_, is_stale ? WEFT_NONE : before, graph_.link_at(id, wanted),
                               held != wanted || is_stale, is_stale};
    }

    /// Hosts may still be sending to a LID that has gone.
    bool is_host_traffic() const {
        return lid_ >= destinations_.size() || !destinations_[lid_].endpoint || destinations_[lid_].is_host();
    }

    /// Returns false if its turns would close a cycle.
    bool add_host_traffic() {
        for (const SwitchId source : affected_) {
            if (graph_.hosts()[source] == 0) continue;
            for (Entry* entry = &entry_at(source); !entry->in_use;) {
                entry->in_use = true;
                if (entry->after != WEFT_NONE) entry = &entry_at(graph_.to(entry->after));
            }
        }
        turns_.clear();
        for (const SwitchId source : affected_) {
            const bool has_sl = sls_ > 1 && lid_ < graph_.lid_limit;
            if (graph_.hosts()[source] > 0 && order_.held_.lfts[source])
                follow(source, std::nullopt, has_sl ? tables_.path_sl(source, lid_) : 0, false);
        }
        return !dependencies_ || dependencies_->try_add(turns_);
    }

    /// Collects the turns of every path that a packet could take from here while the entries change.
    void follow(SwitchId at, std::optional<proof::Lane> from, unsigned sl, bool is_new) {
        Entry& here = entry_at(at);
        here.was_in_use |= !is_new;
        if (!is_new) take(here.before, from, sl, false);
        if (is_new || (here.changes && here.in_use)) take(here.after, from, sl, true);
    }

    void take(LinkId link, std::optional<proof::Lane> from, unsigned sl, bool is_new) {
        if (link == WEFT_NONE) return;
        const proof::Lane lane{link, vl_on(tables_, from, link, sl)};
        if (lane.vl == kDroppingVl) return;
        if (from) turns_.push_back({*from, lane});
        Visit& visit = visits_[(link * 2 + is_new) * sls_ + sl];
        if (visit.lid != lid_) visit = {lid_, 0};
        if (visit.vls >> lane.vl & 1) return;
        visit.vls |= 1U << lane.vl;
        follow(graph_.to(link), lane, sl, is_new);
    }

    int assign_stage(SwitchId id) {
        Entry& here = entry_at(id);
        if (here.ready >= 0) return here.ready;
        here.ready = 0;
        if (here.after != WEFT_NONE) here.ready = assign_stage(graph_.to(here.after));
        if (!here.changes) return here.ready;
        // An entry that host traffic is leaving waits until it has left. Its new turn then carries no host traffic.
        if (here.was_in_use && !here.in_use) here.ready = std::max(here.ready, last_stage_in_use_);
        here.ready = std::min(here.ready + 1, WriteOrder::kClearedFirst - 1);
        if (here.in_use) last_stage_in_use_ = std::max(last_stage_in_use_, here.ready);
        order_.stages_[id].push_back(
            {static_cast<std::uint16_t>(lid_),
             static_cast<std::uint16_t>(here.ready | (here.cleared_first ? WriteOrder::kClearedFirst : 0))});
        order_.stage_count_ = std::max<unsigned>(order_.stage_count_, here.ready + 1);
        return here.ready;
    }

    WriteOrder& order_;
    proof::ChangedEntries changes_;
    const Tables& tables_;
    const Graph& graph_;
    std::vector<proof::Destination> destinations_;
    /// Nothing where the new routing is allowed to have a credit loop.
    std::optional<proof::DependencyGraph> dependencies_;
    unsigned sls_;
    std::uint32_t lid_ = 0;
    int last_stage_in_use_ = 0;
    std::vector<Rows> rows_;
    std::vector<SwitchId> with_closed_links_;
    /// The switches whose routes may meet an entry that changes. All others keep routes that have been proved.
    std::vector<SwitchId> affected_;
    std::vector<Entry> entries_;
    /// By link, whether the packet has met a new entry, and SL.
    std::vector<Visit> visits_;
    std::vector<proof::Dependency> turns_;
};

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
    if (lids.empty()) return;
    LidOrder order(*this, std::move(changes), std::move(dependencies));
    std::vector<std::uint32_t> removed;
    for (const std::uint32_t lid : lids) {
        if (only_loses_entries(lid))
            removed.push_back(lid);
        else
            order.add(lid);
    }
    for (const std::uint32_t lid : removed) order.remove(lid);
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
    const auto [first, last] = std::ranges::minmax(stages_[switch_number], {}, &Change::lid);
    return {first.lid, last.lid};
}

std::vector<Row> WriteOrder::rows_after(unsigned stage) const {
    std::vector<Row> rows(stages_.size());
    for (std::size_t id = 0; id < stages_.size(); ++id) {
        const auto is_due = [&](Change change) {
            return stage == 0 ? change.mark >= kClearedFirst : change.stage() == stage;
        };
        if (std::ranges::none_of(stages_[id], is_due)) continue;
        if (std::ranges::max(stages_[id], {}, &Change::stage).stage() <= stage &&
            wanted_->lfts[id]->size() == row_length_) {
            rows[id] = wanted_->lfts[id];
            continue;
        }
        std::vector<std::uint8_t> row = *held_.lfts[id];
        row.resize(row_length_, WEFT_NO_PORT);
        for (const Change change : stages_[id]) {
            if (change.stage() <= stage)
                row[change.lid] = wanted_->forwarding(id).port(change.lid);
            else if (change.mark & kClearedFirst)
                row[change.lid] = WEFT_NO_PORT;
        }
        rows[id] = std::make_shared<const std::vector<std::uint8_t>>(std::move(row));
    }
    return rows;
}

}  // namespace weft::routing
