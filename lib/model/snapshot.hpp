#pragma once

#include "model/fabric.hpp"
#include "routing/model/tables.hpp"
#include "transport/transport.hpp"

namespace weft {

/// The most switches that a path may pass.
constexpr std::size_t kLongestPath = 64;

struct Hop {
    NodeId node = kNoNode;
    std::uint8_t in = 0;
    std::uint8_t out = 0;
};

struct Path {
    /// The switches on the way, with the one at either end if that is a switch.
    std::vector<Hop> hops;
    /// A code: see `mtu_bytes`.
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
    /// In order of LID.
    const std::vector<PortRef>& end_ports() const { return end_ports_; }
    PortRef by_lid(Lid lid) const { return lid < by_lid_.size() ? by_lid_[lid] : PortRef{}; }
    PortRef by_guid(Guid port_guid) const;
    /// How many MLIDs every switch that does multicast can hold.
    unsigned mlid_capacity() const { return mlid_capacity_; }
    /// Follows the programmed tables from an end port. Nothing if they do not lead to that LID.
    std::optional<Path> path(PortRef from, Lid to) const;
    /// Where the manager reaches an end port's QP 1. Nothing if no route leads there.
    std::optional<Address> services_of(PortRef port) const;

private:
    Fabric fabric_;
    std::shared_ptr<const routing::Tables> tables_;
    PortState least_state_;
    unsigned mlid_capacity_ = kPermissiveLid - kFirstMulticastLid;
    std::vector<PortRef> end_ports_;
    std::vector<PortRef> by_lid_;
    std::unordered_map<Guid, PortRef> by_guid_;
    /// By node: its number in the routed network, or WEFT_NONE.
    std::vector<std::uint32_t> switch_numbers_;
};

}  // namespace weft
