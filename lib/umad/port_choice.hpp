#pragma once

#include <vector>

#include "transport/transport.hpp"

namespace weft {

struct HostPort {
    LocalPort port;
    bool is_infiniband = true;
    bool has_link = false;
};

/// The ports of this host's RDMA devices, in order of device name.
std::vector<HostPort> list_host_ports();

/// The port with this GUID. For GUID 0, the first InfiniBand port with a link, else the first without.
/// Throws an Error that lists the choices.
LocalPort choose_port(const std::vector<HostPort>& ports, Guid guid);

}  // namespace weft
