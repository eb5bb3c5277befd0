#include "routing/adaptive/numbering.hpp"

#include <tbb/parallel_for_each.h>

#include <array>
#include <bit>
#include <numeric>

#include "routing/model/differences.hpp"

namespace weft::routing {
namespace {

using Entries = std::vector<std::uint16_t>;
using SharedEntries = std::shared_ptr<const Entries>;

/// Finds the number that most of a group's LIDs name now, by the method of Boyer and Moore.
struct Vote {
    std::uint16_t number = kNoGroup;
    int lead = 0;

    void add(std::uint16_t other, int weight) {
        if (other == kNoGroup) return;
        lead += other == number ? weight : -weight;
        if (lead >= 0) return;
        number = other;
        lead = -lead;
    }
};

/// What a group's LIDs ask for.
struct Demand {
    bool has_free = false, has_pinned = false;
    Vote vote;
};

std::vector<Demand> find_demands(const DraftGroups& draft, const Groups* known) {
    const Entries& entries = *draft.entries;
    const auto held = entries_of(known);
    const auto held_at = [&](std::size_t lid) { return lid < held.size() ? held[lid] : kNoGroup; };
    std::vector<Demand> demands(draft.mask_of.size());
    for (std::size_t first = 0, end = 0; first < entries.size(); first = end) {
        while (end < entries.size() && entries[end] == entries[first] && held_at(end) == held_at(first)) ++end;
        Demand& demand = demands[entries[first] & ~kPinned];
        (entries[first] & kPinned ? demand.has_pinned : demand.has_free) = true;
        demand.vote.add(held_at(first) & ~kPinned, static_cast<int>(end - first));
    }
    return demands;
}

/// The groups of one switch, each in a slot of its own or in one with its equals.
class Slots {
public:
    Slots(const DraftGroups& draft, const std::vector<Demand>& demands, const Adaptivity::Switch& ability)
        : ability_(ability), capacity_(std::min<unsigned>(ability.group_capacity, kPinned)) {
        slot_of_.assign(demands.size(), WEFT_NONE);
        slots_.reserve(demands.size());
        for (std::uint32_t group = 1; group < demands.size(); ++group) {
            const Demand& demand = demands[group];
            const bool is_named = demand.has_free || (demand.has_pinned && ability.recovers);
            if (!is_named || draft.ports(group).none()) continue;
            slot_of_[group] = slots_.size();
            slots_.push_back({&draft.ports(group), group, demand.vote});
        }
        if (slots_.size() >= capacity_) merge_equals();
        if (slots_.size() >= capacity_) drop_least_useful();
        give_numbers();
    }

    bool empty() const { return slots_.empty(); }
    void write_masks(std::vector<PortSet>& ports) const {
        ports.assign(std::ranges::max(slots_, {}, &Slot::number).number + 1, {});
        for (const Slot& slot : slots_) ports[slot.number] = *slot.ports;
    }
    /// At twice a group's index the entry of its free LIDs, and after it that of its pinned ones.
    Entries entries_by_group() const {
        Entries entries(slot_of_.size() * 2, kNoGroup);
        for (std::size_t group = 0; group < slot_of_.size(); ++group) {
            if (slot_of_[group] == WEFT_NONE) continue;
            const std::uint16_t number = slots_[slot_of_[group]].number;
            entries[group * 2] = ability_.spreads ? number : number | kPinned;
            if (ability_.recovers) entries[group * 2 + 1] = number | kPinned;
        }
        return entries;
    }

private:
    struct Slot {
        const PortSet* ports;
        std::uint32_t first_group;
        Vote vote;
        std::size_t groups = 1;
        std::uint16_t number = kNoGroup;
    };

    /// `places` has each slot's index in `slots`, or WEFT_NONE.
    void replace(std::vector<Slot> slots, const std::vector<std::uint32_t>& places) {
        slots_ = std::move(slots);
        for (std::uint32_t& slot : slot_of_)
            if (slot != WEFT_NONE) slot = places[slot];
    }

    void merge_equals() {
        std::unordered_map<PortSet, std::uint32_t> by_ports;
        std::vector<Slot> merged;
        std::vector<std::uint32_t> places;
        for (const Slot& slot : slots_) {
            const auto [found, is_new] = by_ports.try_emplace(*slot.ports, merged.size());
            places.push_back(found->second);
            if (is_new) merged.push_back({slot.ports, slot.first_group, {}, 0});
            merged[found->second].vote.add(slot.vote.number, std::max(slot.vote.lead, 1));
            ++merged[found->second].groups;
        }
        replace(std::move(merged), places);
    }

    /// Hosts do not count, so that one which comes or goes changes no other's entries.
    void drop_least_useful() {
        std::vector<std::uint32_t> order(slots_.size());
        std::iota(order.begin(), order.end(), 0);
        std::ranges::stable_sort(order, std::greater(),
                                 [&](std::uint32_t n) { return (slots_[n].ports->count() - 1) * slots_[n].groups; });
        std::vector<Slot> kept;
        std::vector<std::uint32_t> places(slots_.size(), WEFT_NONE);
        for (const std::uint32_t n : std::span(order).first(capacity_ - 1)) {
            places[n] = kept.size();
            kept.push_back(slots_[n]);
        }
        replace(std::move(kept), places);
    }

    void give_numbers() {
        std::vector<Slot*> owners(capacity_);
        const auto is_usable = [&](std::size_t number) { return number != kNoGroup && number < capacity_; };
        const auto give = [&](Slot& slot, std::size_t number) {
            if (owners[number]) owners[number]->number = kNoGroup;
            owners[number] = &slot;
            slot.number = number;
        };
        for (Slot& slot : slots_) {
            const Vote vote = slot.vote;
            if (is_usable(vote.number) && (!owners[vote.number] || owners[vote.number]->vote.lead < vote.lead))
                give(slot, vote.number);
        }
        // Switches that give a leaf the same number can share their entries.
        for (Slot& slot : slots_)
            if (slot.number == kNoGroup && is_usable(slot.first_group) && !owners[slot.first_group])
                give(slot, slot.first_group);
        std::size_t unused = 1;
        for (Slot& slot : slots_) {
            if (slot.number != kNoGroup) continue;
            while (owners[unused]) ++unused;
            give(slot, unused);
        }
    }

    const Adaptivity::Switch& ability_;
    const unsigned capacity_;
    std::vector<Slot> slots_;
    /// By group.
    std::vector<std::uint32_t> slot_of_;
};

/// One switch, with what it has had.
struct Numbered {
    SwitchId id;
    const Adaptivity::Switch* ability;
    GroupRow held, previous;

    const Groups* known() const { return held ? held.get() : previous.get(); }
};

SharedEntries translate(const Entries& drafted, const Entries& by_group, const Numbered& at) {
    Entries entries(drafted.size());
    std::ranges::transform(drafted, entries.begin(),
                           [&](std::uint16_t entry) { return by_group[std::rotl(entry, 1)]; });
    for (const GroupRow& row : {at.previous, at.held})
        if (row && row->entries && *row->entries == entries) return row->entries;
    return std::make_shared<const Entries>(std::move(entries));
}

GroupRow share_groups(const Groups& groups, const Numbered& at) {
    for (const GroupRow& row : {at.previous, at.held})
        if (row && row->entries == groups.entries && row->ports == groups.ports) return row;
    return std::make_shared<const Groups>(groups);
}

/// For switches that have the same entries, both in the draft and so far.
void number_alike(const GroupDraft& draft, const std::vector<Numbered>& alike, std::vector<GroupRow>& rows) {
    const std::vector<Demand> demands = find_demands(draft.switches[alike.front().id], alike.front().known());
    std::map<Entries, SharedEntries> translated;
    Groups groups;
    for (const Numbered& at : alike) {
        const Slots slots(draft.switches[at.id], demands, *at.ability);
        if (slots.empty()) continue;
        const auto [found, is_new] = translated.try_emplace(slots.entries_by_group());
        if (is_new) found->second = translate(*draft.switches[at.id].entries, found->first, at);
        groups.entries = found->second;
        slots.write_masks(groups.ports);
        rows[at.id] = share_groups(groups, at);
    }
}

}  // namespace

std::vector<GroupRow> number_groups(const Graph& graph, const GroupDraft& draft, const Adaptivity& adaptivity,
                                    const std::unordered_map<std::uint64_t, GroupRow>& held, const Tables* previous) {
    const auto row_of = [](const GroupRow& row) { return row ? row->entries.get() : nullptr; };
    std::map<std::array<const Entries*, 3>, std::vector<Numbered>> alike;
    for (const SwitchId id : graph.switch_ids()) {
        if (!draft.switches[id].entries) continue;
        const std::uint64_t guid = graph.switches[id].guid;
        Numbered at{id, &adaptivity.switches.at(guid)};
        if (const auto found = held.find(guid); found != held.end() && row_of(found->second)) at.held = found->second;
        const bool had_groups = previous && !previous->groups.empty();
        const SwitchId before = had_groups ? switch_number(*previous->network, guid) : WEFT_NONE;
        if (before != WEFT_NONE) at.previous = previous->groups[before];
        alike[{draft.switches[id].entries.get(), row_of(at.held), row_of(at.previous)}].push_back(at);
    }
    std::vector<GroupRow> rows(graph.switches.size());
    tbb::parallel_for_each(alike, [&](const auto& some) { number_alike(draft, some.second, rows); });
    return rows;
}

}  // namespace weft::routing
