#include "routing/transition/lid_order.hpp"

#include <utility>

#include "routing/proof/alike_lids.hpp"
#include "routing/repair/lanes.hpp"

namespace weft::routing {

LidOrder::LidOrder(WriteOrder& order, proof::ChangedEntries changes,
                   std::optional<proof::DependencyGraph>& dependencies)
    : order_(order),
      changes_(std::move(changes)),
      tables_(*order.wanted_),
      graph_(*tables_.evidence->wiring),
      destinations_(proof::destinations_by_lid(graph_)),
      dependencies_(dependencies),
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

void LidOrder::add(std::uint32_t lid) {
    start(lid);
    if (has_groups_) {
        if (move_within_groups()) return;
        affected_.assign(graph_.switch_ids().begin(), graph_.switch_ids().end());
        for (const SwitchId id : affected_) entry_at(id);
    }
    if (is_host_traffic() && !add_host_traffic()) {
        ++order_.paused_lids_;
        order_.must_drain_ = true;
        for (const SwitchId id : affected_) entries_[id].cleared_first |= entries_[id].changes && entries_[id].in_use;
    }
    last_stage_in_use_ = 0;
    for (const bool in_use : {true, false})
        for (const SwitchId id : affected_)
            if (entries_[id].changes && entries_[id].in_use == in_use) assign_stage(id);
}

void LidOrder::remove(std::uint32_t lid) {
    start(lid);
    // Packets that are still under way matter only if other routes are about to move.
    if (order_.stage_count_ > 1 && !order_.must_drain_ && is_host_traffic()) order_.must_drain_ = !add_host_traffic();
    for (const SwitchId id : affected_) {
        if (entries_[id].changes)
            order_.stages_[id].push_back({static_cast<std::uint16_t>(lid), PortMove::kClearedFirst});
    }
}

void LidOrder::start(std::uint32_t lid) {
    lid_ = lid;
    for (const SwitchId id : with_closed_links_)
        if (entry_at(id).cleared_first) changes_.add(id, lid);
    has_groups_ = std::ranges::any_of(tables_.groups, [&](const GroupRow& row) { return row && row->ports_for(lid); });
    if (auto few = has_groups_ ? changes_.changed(lid) : changes_.affected(lid, tables_.lfts))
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

LidOrder::Entry& LidOrder::entry_at(SwitchId id) {
    if (entries_[id].lid == lid_) return entries_[id];
    const Rows& rows = rows_[id];
    const std::uint8_t wanted = lid_ < rows.wanted.size() ? rows.wanted[lid_] : WEFT_NO_PORT;
    const std::uint8_t held = lid_ < rows.held.size() ? rows.held[lid_] : WEFT_NO_PORT;
    const LinkId before = graph_.link_at(id, held);
    // A stale entry must not start to carry traffic when its link opens.
    const bool is_stale = rows.has_closed_link && before != WEFT_NONE && order_.held_.closed[before];
    return entries_[id] = {lid_, is_stale ? WEFT_NONE : before, graph_.link_at(id, wanted), held != wanted || is_stale,
                           is_stale};
}

bool LidOrder::is_host_traffic() const {
    return lid_ >= destinations_.size() || !destinations_[lid_].endpoint || destinations_[lid_].is_host();
}

bool LidOrder::is_new_link(LinkId link) const {
    return tables_.forwarding(graph_.links[link].from).sends(lid_, graph_.port(link));
}

bool LidOrder::move_within_groups() {
    std::array<bool, 2> has_link{};
    for (const SwitchId id : affected_) {
        const Entry& here = entries_[id];
        if (!here.changes) continue;
        if (here.before != WEFT_NONE && !is_new_link(here.before)) return false;
        has_link[here.before != WEFT_NONE] = true;
    }
    // A route that works must not move to one that has yet to be mended.
    if (has_link[0] && has_link[1]) return false;
    for (const SwitchId id : affected_)
        if (entries_[id].changes && entries_[id].ready < 0) set_stage(id, 1);
    return true;
}

void LidOrder::mark_in_use(SwitchId id) {
    if (std::exchange(entry_at(id).in_use, true)) return;
    for_each_new_link(id, [&](LinkId link) { mark_in_use(graph_.to(link)); });
}

bool LidOrder::add_host_traffic() {
    for (const SwitchId source : affected_)
        if (graph_.hosts()[source] > 0) mark_in_use(source);
    turns_.clear();
    for (const SwitchId source : affected_)
        if (graph_.hosts()[source] > 0 && order_.held_.lfts[source])
            follow(source, {.sl = sls_ > 1 ? proof::sl_to(tables_, source, lid_) : 0U, .is_proved = has_groups_});
    return !dependencies_ || dependencies_->try_add(turns_);
}

void LidOrder::follow(SwitchId at, Packet packet) {
    Entry& here = entry_at(at);
    here.was_in_use |= !packet.is_new;
    if (!packet.is_new && here.before != WEFT_NONE)
        take(here.before, {packet.from, packet.sl, false, packet.is_proved && is_new_link(here.before)});
    // On one VL, the rest would add no turn and lead nowhere else.
    const bool is_known = std::exchange(here.is_followed[packet.is_new], true);
    if (is_known && packet.is_proved && tables_.class_count == 0) return;
    const auto take_link = [&](LinkId link) { take(link, packet); };
    if (!packet.is_new && has_groups_ && Forwarding(held_row(at)).port(lid_) != WEFT_NO_PORT)
        for_each_link(at, order_.groups_[at].kept_ports(lid_), take_link);
    if (!packet.is_new && !(here.changes && here.in_use)) return;
    packet.is_new = true;
    for_each_new_link(at, take_link);
}

void LidOrder::take(LinkId link, Packet packet) {
    const proof::Lane lane{link, vl_on(tables_, packet.from, link, packet.sl)};
    if (lane.vl == kDroppingVl) return;
    if (packet.from && !packet.is_proved) turns_.push_back({*packet.from, lane});
    Visit& visit = visits_[(link * 2 + packet.is_new) * sls_ + packet.sl];
    if (visit.lid != lid_) visit = {lid_, 0};
    if (visit.vls >> lane.vl & 1) return;
    visit.vls |= 1U << lane.vl;
    packet.from = lane;
    follow(graph_.to(link), packet);
}

int LidOrder::assign_stage(SwitchId id) {
    Entry& here = entry_at(id);
    if (here.ready >= 0) return here.ready;
    here.ready = 0;
    for_each_new_link(id, [&](LinkId link) {
        const int ahead = assign_stage(graph_.to(link));
        here.ready = std::max(here.ready, ahead);
    });
    if (!here.changes) return here.ready;
    // An entry that host traffic is leaving waits until it has left. Its new turn then carries no host traffic.
    if (here.was_in_use && !here.in_use) here.ready = std::max(here.ready, last_stage_in_use_);
    set_stage(id, std::min(here.ready + 1, kLatestMove));
    if (here.in_use) last_stage_in_use_ = std::max(last_stage_in_use_, here.ready);
    return here.ready;
}

void LidOrder::set_stage(SwitchId id, int stage) {
    entries_[id].ready = stage;
    order_.stages_[id].push_back(
        {static_cast<std::uint16_t>(lid_),
         static_cast<std::uint16_t>(stage | (entries_[id].cleared_first ? PortMove::kClearedFirst : 0))});
    order_.stage_count_ = std::max<unsigned>(order_.stage_count_, stage + 1);
}

}  // namespace weft::routing
