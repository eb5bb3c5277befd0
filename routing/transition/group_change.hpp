// How the groups of one switch go from what it holds to what is wanted, around the moves of its static ports.
//
// Stage 0 leaves each entry only the ports that its group has both before and after. An entry whose static port moves
// gets its new group with it. All else is added in a last stage, when every static port is new.
#pragma once

#include <atomic>
#include <set>

#include "routing/graph/graph.hpp"
#include "routing/model/forwarding.hpp"

namespace weft::routing {

/// The change of one entry's static port.
struct PortMove {
    /// Marks an entry that is cleared in stage 0. The other bits are the stage that gives it its new value.
    static constexpr std::uint16_t kClearedFirst = 0x8000;

    std::uint16_t lid;
    std::uint16_t mark;

    unsigned stage() const { return mark & ~kClearedFirst; }
    bool is_cleared_first() const { return mark >= kClearedFirst; }
};

class GroupChange {
public:
    /// Either may be null. The ports in `closed` are out of all groups until the static ports have moved.
    GroupChange(const GroupRow& held, const GroupRow& wanted, const PortSet& closed);

    /// The group's ports from stage 0 until the entry is written.
    PortSet kept_ports(std::size_t lid) const;
    /// Works out the stages. `last_stage` is the one after all moves.
    void schedule(std::span<const PortMove> moves, unsigned last_stage);
    /// Marks the LIDs that lose one of `ports` in stage 0, once that is scheduled.
    void find_narrowed(const PortSet& ports, std::span<std::atomic<bool>> lids) const;

    /// One more than the last stage that changes something, or 0.
    unsigned stage_count() const { return stages_.empty() ? 0 : *stages_.rbegin() + 1; }
    /// The first and last LID whose entry changes. The first is the higher if there is none.
    std::pair<std::uint16_t, std::uint16_t> changed_lids() const { return changed_lids_; }
    /// Null if the stage changes nothing.
    GroupRow after(unsigned stage, std::span<const PortMove> moves) const;

private:
    PortSet kept_mask(std::size_t group) const;
    bool keeps_group(std::size_t lid) const;
    std::uint16_t kept_entry(std::size_t lid) const;
    void schedule_masks();
    void schedule_entries(std::span<const PortMove> moves);
    void schedule_entry(PortMove move);
    std::shared_ptr<const std::vector<std::uint16_t>> entries_after(unsigned stage,
                                                                    std::span<const PortMove> moves) const;

    /// Neither is null.
    GroupRow held_, wanted_;
    PortSet closed_;
    unsigned last_stage_ = 1;
    /// The stages that change anything, and those that change entries.
    std::set<unsigned> stages_, entry_stages_;
    /// By group: it has ports all the time.
    std::vector<std::uint8_t> lasts_;
    /// If so, even entries that are as wanted may have to leave their groups for a while.
    bool empties_groups_ = false;
    std::pair<std::uint16_t, std::uint16_t> changed_lids_{UINT16_MAX, 0};
};

}  // namespace weft::routing
