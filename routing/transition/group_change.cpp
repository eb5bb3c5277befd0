#include "routing/transition/group_change.hpp"

#include "routing/model/differences.hpp"

namespace weft::routing {
namespace {

GroupRow or_no_groups(const GroupRow& row) {
    static const GroupRow none = std::make_shared<const Groups>();
    return row ? row : none;
}

std::size_t entry_count(const GroupRow& a, const GroupRow& b) {
    return std::max(entries_of(a.get()).size(), entries_of(b.get()).size());
}

}  // namespace

GroupChange::GroupChange(const GroupRow& held, const GroupRow& wanted, const PortSet& closed)
    : held_(or_no_groups(held)), wanted_(or_no_groups(wanted)), closed_(closed) {}

PortSet GroupChange::kept_mask(std::size_t group) const {
    return mask_of(held_.get(), group) & mask_of(wanted_.get(), group) & ~closed_;
}

PortSet GroupChange::kept_ports(std::size_t lid) const {
    const unsigned group = held_->entry(lid) & ~kPinned;
    return group != kNoGroup && group == (wanted_->entry(lid) & ~kPinned) ? kept_mask(group) : PortSet();
}

bool GroupChange::keeps_group(std::size_t lid) const {
    const unsigned group = held_->entry(lid) & ~kPinned;
    const bool has_ports = group == kNoGroup || (group < lasts_.size() && lasts_[group]);
    return has_ports && group == (wanted_->entry(lid) & ~kPinned);
}

/// It is pinned before any link opens, as the host behind that may not expect packets out of order.
std::uint16_t GroupChange::kept_entry(std::size_t lid) const {
    return held_->entry(lid) | (wanted_->entry(lid) & kPinned);
}

void GroupChange::schedule(std::span<const PortMove> moves, unsigned last_stage) {
    last_stage_ = last_stage;
    const bool is_same = held_ == wanted_ && closed_.none();
    if (is_same && std::ranges::none_of(moves, &PortMove::is_cleared_first)) return;
    schedule_masks();
    schedule_entries(moves);
}

void GroupChange::schedule_masks() {
    lasts_.resize(std::max(held_->ports.size(), wanted_->ports.size()));
    for (std::size_t group = 0; group < lasts_.size(); ++group) {
        const PortSet kept = kept_mask(group);
        const bool shrinks = kept != mask_of(held_.get(), group);
        const bool grows = kept != mask_of(wanted_.get(), group);
        lasts_[group] = kept.any();
        if (shrinks) stages_.insert(0);
        // No entry names a group that stage 0 has left empty, so that can be filled at once.
        if (grows) stages_.insert(kept.any() ? last_stage_ : 1);
        empties_groups_ |= (shrinks || grows) && kept.none();
    }
}

void GroupChange::schedule_entries(std::span<const PortMove> moves) {
    std::vector<PortMove> by_lid(moves.begin(), moves.end());
    std::ranges::sort(by_lid, {}, &PortMove::lid);
    const auto schedule_lid = [&](std::size_t lid) {
        const auto move = std::ranges::lower_bound(by_lid, lid, {}, &PortMove::lid);
        const PortMove at_last{static_cast<std::uint16_t>(lid), static_cast<std::uint16_t>(last_stage_)};
        schedule_entry(move != by_lid.end() && move->lid == lid ? *move : at_last);
    };
    for_each_difference(entries_of(held_.get()), entries_of(wanted_.get()), schedule_lid);
    for (const PortMove move : moves) schedule_entry(move);
    for (std::size_t lid = 0; empties_groups_ && lid < entries_of(held_.get()).size(); ++lid)
        if (!keeps_group(lid)) schedule_lid(lid);
    stages_.insert(entry_stages_.begin(), entry_stages_.end());
}

void GroupChange::schedule_entry(PortMove move) {
    const std::uint16_t held = held_->entry(move.lid);
    const std::uint16_t meanwhile = keeps_group(move.lid) && !move.is_cleared_first() ? kept_entry(move.lid) : kNoGroup;
    const bool is_written = meanwhile != wanted_->entry(move.lid);
    if (meanwhile == held && !is_written) return;
    if (meanwhile != held) entry_stages_.insert(0);
    if (is_written) entry_stages_.insert(move.stage());
    changed_lids_ = {std::min(changed_lids_.first, move.lid), std::max(changed_lids_.second, move.lid)};
}

void GroupChange::find_narrowed(const PortSet& ports, std::span<std::atomic<bool>> lids) const {
    if (!stages_.contains(0)) return;
    std::vector<std::uint8_t> narrows(held_->ports.size());
    for (std::size_t group = 1; group < narrows.size(); ++group)
        narrows[group] = (held_->ports[group] & ~kept_mask(group) & ports).any();
    const auto entries = entries_of(held_.get());
    const std::size_t end = std::min(entries.size(), lids.size());
    for_each_difference(entries, entries_of(wanted_.get()), [&](std::size_t lid) {
        if (lid < end && !keeps_group(lid) && entries[lid] != kNoGroup) lids[lid] = true;
    });
    if (std::ranges::count(narrows, 1) == 0) return;
    for (std::size_t lid = 0; lid < end; ++lid)
        if (const unsigned group = entries[lid] & ~kPinned; group < narrows.size() && narrows[group]) lids[lid] = true;
}

std::shared_ptr<const std::vector<std::uint16_t>> GroupChange::entries_after(unsigned stage,
                                                                             std::span<const PortMove> moves) const {
    if (entry_stages_.empty() || stage >= *entry_stages_.rbegin()) return wanted_->entries;
    if (stage < *entry_stages_.begin()) return held_->entries;
    std::vector<std::uint16_t> entries(entry_count(held_, wanted_), kNoGroup);
    for (std::size_t lid = 0; lid < entries.size(); ++lid)
        if (keeps_group(lid)) entries[lid] = kept_entry(lid);
    for (const PortMove move : moves) {
        if (move.lid >= entries.size()) continue;
        if (move.stage() <= stage)
            entries[move.lid] = wanted_->entry(move.lid);
        else if (move.is_cleared_first())
            entries[move.lid] = kNoGroup;
    }
    return std::make_shared<const std::vector<std::uint16_t>>(std::move(entries));
}

GroupRow GroupChange::after(unsigned stage, std::span<const PortMove> moves) const {
    if (!stages_.contains(stage)) return nullptr;
    if (stage == *stages_.rbegin()) return wanted_;
    Groups groups{wanted_->ports, entries_after(stage, moves)};
    for (std::size_t group = 0; group < groups.ports.size(); ++group)
        if (stage == 0 || lasts_[group]) groups.ports[group] = kept_mask(group);
    return std::make_shared<const Groups>(std::move(groups));
}

}  // namespace weft::routing
