// The order in which to go from the tables that the switches hold to new ones, such that no mixture on the way has
// a forwarding loop or a credit loop.
//
// An entry changes only after every changed entry further along its new path, so a packet follows old entries, makes
// one turn, and then follows only new ones. That rules out forwarding loops. The turns of all such paths are added
// to the new routing's dependency graph, after those of multicast. A LID whose turns would close a cycle has its
// changing entries cleared first.
//
// Meanwhile a group has only the ports that are both old and new: see group_change.hpp. Each of them counts as a path.
#pragma once

#include "routing/model/tables.hpp"
#include "routing/transition/group_change.hpp"

namespace weft::proof {
class DependencyGraph;
}

namespace weft::routing {

struct Holdings {
    /// By switch, of any length. Null for a switch that already has its new row.
    std::vector<Row> lfts;
    /// By switch, the groups that go with `lfts`. Empty if there are none.
    std::vector<GroupRow> groups;
    /// By link: it passes no traffic yet, and will be opened after stage 0.
    std::vector<bool> closed;
    /// The links that masks may send to once stage 0 is over, each in one direction.
    std::vector<std::uint32_t> multicast;
    /// By switch: its masks must stay as they are. Empty if all may lose links.
    std::vector<bool> keeps_masks;
};

class WriteOrder {
public:
    WriteOrder() = default;
    /// `wanted` has been proved.
    WriteOrder(std::shared_ptr<const Tables> wanted, Holdings held);

    /// Stage 0 only takes away, and gives a switch its entries before its masks. Later stages write masks first. Apart
    /// from that, any order within a stage will do.
    unsigned stage_count() const { return stage_count_; }
    /// By switch, the rows after a stage; null where that stage changes nothing.
    std::vector<Row> rows_after(unsigned stage) const;
    /// The same for the groups. They are empty where a switch becomes static.
    std::vector<GroupRow> groups_after(unsigned stage) const;
    /// The first and last LID whose port or group any stage changes on a switch. Both are 0 if there is none.
    std::pair<std::uint16_t, std::uint16_t> changed_lids(std::uint32_t switch_number) const;
    /// Packets that took an entry of stage 0 must have left the fabric before stage 1.
    bool must_drain() const { return must_drain_; }
    /// How many LIDs lose working routes in stage 0.
    std::size_t paused_lids() const { return paused_lids_; }
    /// The links that masks must lose before stage 0, as they could deadlock even with the new routes alone.
    const std::vector<std::uint32_t>& withheld_multicast() const { return withheld_multicast_; }
    /// If not, that is not enough: the loop's turns are all between switches that keep their masks.
    bool fits_multicast() const { return fits_multicast_; }

private:
    friend class LidOrder;

    bool only_loses_entries(std::uint32_t lid) const;
    void compare_groups(bool moves_ports);
    void schedule_groups();
    bool narrowed_groups_fit(proof::DependencyGraph& dependencies) const;

    std::shared_ptr<const Tables> wanted_;
    Holdings held_;
    std::size_t row_length_ = 0;
    /// By switch, the entries that change.
    std::vector<std::vector<PortMove>> stages_;
    /// By switch, or empty if no switch has or gets groups.
    std::vector<GroupChange> groups_;
    unsigned stage_count_ = 1;
    std::size_t paused_lids_ = 0;
    bool must_drain_ = false;
    std::vector<std::uint32_t> withheld_multicast_;
    bool fits_multicast_ = true;
};

}  // namespace weft::routing
