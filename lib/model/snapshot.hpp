#pragma once

#include "model/end_ports.hpp"
#include "model/routes.hpp"
#include "routing/model/tables.hpp"
#include "transport/transport.hpp"

namespace weft {

class AdaptivePaths;

struct Path {
    /// The switches on the way, with the one at either end if that is a switch. They follow the static ports, as far as
    /// those lead there.
    std::vector<Hop> hops;
    /// A code: see `mtu_bytes`. This and the rate hold for every port that a switch may choose.
    unsigned mtu = 0;
    unsigned mbps = 0;
    /// The engine's, before any QoS level.
    unsigned sl = 0;
};

/// A code: that of the port's link or, for a switch's port 0, its own limit.
inline unsigned usable_mtu(const Port& port) {
    return port.info[port.peer ? IB_PORT_NEIGHBOR_MTU_F : IB_PORT_MTU_CAP_F];
}

/// The subnet as it was after a sweep. It never changes, so any thread may read it.
class Snapshot {
public:
    /// `tables` is null where nothing has been routed. Paths use only links that are at least in `least_state`.
    Snapshot(Fabric fabric, std::shared_ptr<const routing::Tables> tables, PortState least_state = PortState::active);

    const Fabric& fabric() const { return fabric_; }
    const std::shared_ptr<const routing::Tables>& tables() const { return tables_; }
    const EndPorts& end_port_table() const { return end_port_table_; }
    /// The physical ports that carry end ports, each once, in order of LID.
    const std::vector<PortRef>& end_ports() const { return physical_end_ports_; }
    /// The physical port that a LID leads to, also if it is that of a virtual port.
    PortRef by_lid(Lid lid) const { return end_port_table_.physical_by_lid(lid); }
    /// The physical port whose own GUID this is. Virtual ports are in `end_port_table`.
    PortRef by_guid(Guid port_guid) const {
        const EndPort* port = end_port_table_.by_guid(port_guid);
        return port && !port->virtual_port ? port->physical : PortRef{};
    }
    /// How many MLIDs every switch that does multicast can hold.
    unsigned mlid_capacity() const { return mlid_capacity_; }
    /// Follows the programmed tables from an end port. Nothing if they do not lead to that LID.
    std::optional<Path> path(PortRef from, Lid to) const;
    /// Where the manager reaches an end port's QP 1. Nothing if no route leads there.
    std::optional<Address> services_of(PortRef port) const;

private:
    /// With the limits of its two ends alone.
    Path bare_path(PortRef from, PortRef target) const;
    /// The same, with the hops of an adaptive way from the switch port `entry` if there is one.
    Path detour(PortRef from, PortRef entry, Lid to) const;
    unsigned path_sl(NodeId first_switch, Lid to) const;

    Fabric fabric_;
    std::shared_ptr<const routing::Tables> tables_;
    PortState least_state_;
    unsigned mlid_capacity_ = kPermissiveLid - kFirstMulticastLid;
    EndPorts end_port_table_;
    std::vector<PortRef> physical_end_ports_;
    /// By node: its number in the routed network, or WEFT_NONE.
    std::vector<std::uint32_t> switch_numbers_;
    /// Null unless a switch has groups.
    std::shared_ptr<AdaptivePaths> adaptive_;
};

}  // namespace weft
