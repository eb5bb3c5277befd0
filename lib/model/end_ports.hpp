// End ports: what a LID or a GID names, and what joins partitions and groups.
//
// An end port is known by its port GUID, which outlasts sweeps. Its cable, MTU and rate are those of the physical port
// that carries it. Each physical port of an adapter or router carries one, and so does port 0 of a switch.
// Each virtual port that has a LID to be reached at is one more.
#pragma once

#include "model/fabric.hpp"
#include "model/lids.hpp"

namespace weft {

struct VirtualPort;

struct EndPort {
    Guid guid = 0;
    LidRange lids;
    /// Null while unknown.
    PKeyTable pkeys;
    PortRef physical;
    /// Null for the physical port's own. It points into the fabric.
    const VirtualPort* virtual_port = nullptr;
};

/// "node7 port 1", or "virtual port 3 of node7 port 1"
std::string name_of(const Fabric& fabric, const EndPort& port);

/// The end ports of a fabric at one moment. A lookup gives null if there is no such port. Within one table, two
/// pointers are equal exactly if they mean the same end port.
class EndPorts {
public:
    /// A virtual port counts if it and its physical port are at least in `least_state`. It never takes a GUID or a LID
    /// from a physical port.
    explicit EndPorts(const Fabric& fabric, PortState least_state = PortState::active);

    /// The physical ports' own in order of LID, and then the virtual ports.
    const std::vector<EndPort>& all() const { return rows_; }
    std::span<const EndPort> physical() const { return std::span(rows_).first(physical_count_); }
    bool has_virtual_ports() const { return rows_.size() > physical_count_; }
    /// By any LID of its range. Of the ports that share a LID, this is the one that lends it to the others.
    const EndPort* by_lid(Lid lid) const { return lid < by_lid_.size() ? row(by_lid_[lid]) : nullptr; }
    /// The physical port of that end port, or an invalid one. Path queries need no more, and so skip the row.
    PortRef physical_by_lid(Lid lid) const { return lid < physical_by_lid_.size() ? physical_by_lid_[lid] : PortRef{}; }
    const EndPort* by_guid(Guid port_guid) const { return row(by_guid_[guid_slot(port_guid)]); }
    /// Whether the port owns or borrows this LID.
    bool is_at(const EndPort& port, Lid lid) const {
        return by_lid(lid) == &port || (port.virtual_port && port.lids.first == lid);
    }
    /// The end port that has the physical port's own GUID. For any port of a switch, that is the one of port 0.
    const EndPort* of(PortRef physical) const { return row(by_physical_[slot(physical)]); }

private:
    using Index = std::uint32_t;
    static constexpr Index kNoRow = ~Index{0};

    const EndPort* row(Index index) const { return index == kNoRow ? nullptr : &rows_[index]; }
    std::size_t slot(PortRef physical) const;
    /// Where `by_guid_` has the GUID, or would take it.
    std::size_t guid_slot(Guid port_guid) const;
    void add_physical_ports(const Fabric& fabric, const std::vector<PortRef>& ports);
    void claim_lids(Index index);
    void add_virtual_ports(const Fabric& fabric, const std::vector<PortRef>& carriers, PortState state);
    void add_virtual_port(const Fabric& fabric, PortRef physical, const VirtualPort& port);

    std::vector<EndPort> rows_;
    std::size_t physical_count_ = 0;
    std::vector<Index> by_lid_;
    std::vector<PortRef> physical_by_lid_;
    /// A hash table with open addressing, at most half full. A map would cost each snapshot an allocation for each
    /// port.
    std::vector<Index> by_guid_;
    /// A switch has one slot, and any other node has one for each port number.
    std::vector<Index> by_physical_;
    /// By node, and one more for the end.
    std::vector<Index> first_slots_{0};
};

}  // namespace weft
