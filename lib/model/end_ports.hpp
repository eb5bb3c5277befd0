// End ports: what a LID or a GID names, and what joins partitions and groups.
//
// An end port is known by its port GUID, which outlasts sweeps. Its cable, MTU and rate are those of the physical port
// that carries it. Each physical port of an adapter or router carries one, and so does port 0 of a switch.
#pragma once

#include "model/fabric.hpp"
#include "model/lids.hpp"

namespace weft {

struct EndPort {
    Guid guid = 0;
    LidRange lids;
    /// Null while unknown.
    PKeyTable pkeys;
    PortRef physical;
};

/// The end ports of a fabric at one moment. A lookup gives null if there is no such port. Within one table, two
/// pointers are equal exactly if they mean the same end port.
class EndPorts {
public:
    explicit EndPorts(const Fabric& fabric);

    /// In order of LID.
    const std::vector<EndPort>& all() const { return rows_; }
    /// By any LID of its range.
    const EndPort* by_lid(Lid lid) const { return lid < by_lid_.size() ? row(by_lid_[lid]) : nullptr; }
    /// The physical port of that end port, or an invalid one. Path queries need no more, and so skip the row.
    PortRef physical_by_lid(Lid lid) const { return lid < physical_by_lid_.size() ? physical_by_lid_[lid] : PortRef{}; }
    const EndPort* by_guid(Guid port_guid) const;
    /// The end port that has the physical port's own GUID. For any port of a switch, that is the one of port 0.
    const EndPort* of(PortRef physical) const { return row(by_physical_[slot(physical)]); }

private:
    using Index = std::uint32_t;
    static constexpr Index kNoRow = ~Index{0};

    const EndPort* row(Index index) const { return index == kNoRow ? nullptr : &rows_[index]; }
    std::size_t slot(PortRef physical) const;
    void claim_lids(Index index);

    std::vector<EndPort> rows_;
    std::vector<Index> by_lid_;
    std::vector<PortRef> physical_by_lid_;
    std::unordered_map<Guid, Index> by_guid_;
    /// A switch has one slot, and any other node has one for each port number.
    std::vector<Index> by_physical_;
    /// By node, and one more for the end.
    std::vector<Index> first_slots_{0};
};

}  // namespace weft
