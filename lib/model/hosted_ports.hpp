// Virtual ports together with the ports that carry them, for those who list or name them.
#pragma once

#include <span>

#include "model/fabric.hpp"
#include "model/virtual_ports.hpp"

namespace weft {

struct HostedPort {
    PortRef physical;
    /// It points into the fabric.
    const VirtualPort* port = nullptr;
    /// Otherwise its GUID and LID are mere claims, whatever state it shows.
    bool is_in_service = true;
};

/// Those that are in service or about to be.
std::span<const VirtualPort> hosted_by(const HeldPort& physical);
/// With those that wait, in order of index.
std::vector<HostedPort> hosted_ports(const Fabric& fabric, PortRef physical);
std::vector<HostedPort> hosted_ports(const Fabric& fabric);

/// 0 unless it is in service.
Lid lid_of(const Fabric& fabric, const HostedPort& hosted);
/// Printable whatever the description holds.
std::string name_of(const VirtualPort& port);
/// "vm1 (virtual port 3 of node0)". A guest chooses its description, so a message never has that alone.
std::string title_of(const Fabric& fabric, const HostedPort& hosted);

}  // namespace weft
