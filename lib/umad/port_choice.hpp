#pragma once

#include <vector>

#include "transport/transport.hpp"

namespace weft {

struct HostPort {
    LocalPort port;
    bool is_infiniband = true;
    bool has_link = false;
    /// A port with IsSMdisabled has none: a virtual function's, or that of a split adapter without its SMI device.
    bool has_qp0 = true;
    /// A program on this host has set IsSM.
    bool has_manager = false;
    /// It is Active, and its SM LID is another port's.
    bool has_remote_manager = false;
    /// Of an adapter that splits QP0 and QP1: the port with QP1. `port` is then that of the SMI device.
    std::optional<LocalPort> gsi;

    bool can_hold_manager() const { return is_infiniband && has_qp0; }
};

/// The ports of this host's RDMA devices, in order of device name. The two sides of a split port are one entry.
std::vector<HostPort> list_host_ports();

/// The port that has QP1 for `port`. Nothing if `port` is not among `ports`.
std::optional<LocalPort> gsi_side(const std::vector<HostPort>& ports, const LocalPort& port);

/// Those that can hold a manager and are among `guids`, in their order. Without `guids`, all that can.
std::vector<HostPort> eligible_ports(const std::vector<HostPort>& ports, const std::vector<Guid>& guids);

/// Of the eligible ports: `preferred`, else the first with a link, else the first without. Of several that are named,
/// one that has a manager comes last. Throws an Error that lists the choices.
LocalPort choose_port(const std::vector<HostPort>& ports, const std::vector<Guid>& guids, Guid preferred = 0);

}  // namespace weft
