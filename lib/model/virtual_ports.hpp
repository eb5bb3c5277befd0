// The virtual ports of an adapter's port: the functions of SR-IOV or Socket Direct that share its cable.
#pragma once

#include "model/fabric.hpp"

namespace weft {

/// Higher indexes are ignored, so that no host can take more LIDs or time than this allows.
constexpr unsigned kHighestVirtualIndex = 1023;

struct VirtualPort {
    /// From 1. Index 0 is the physical port itself.
    std::uint16_t index = 0;
    Guid guid = 0;
    Guid node_guid = 0;
    /// As the device gave it, so it is untrusted.
    std::string description;
    /// Init or Active. One that is Down is not listed.
    PortState state = PortState::init;
    bool needs_lid = false;
    /// Its own, as it holds it. 0 if it has none.
    Lid lid = 0;
    /// Without `needs_lid`: the index of the port whose LID it borrows.
    std::uint16_t lid_index = 0;
    /// As VPortInfo has them.
    std::uint16_t capabilities = 0;
    /// The size of its P_Key table.
    std::uint16_t partition_cap = 0;
    /// Null while unknown.
    PKeyTable pkeys;

    bool operator==(const VirtualPort&) const = default;
};

/// It never changes, so the model and its snapshots share it.
struct Virtualization {
    /// VirtualizationInfo.
    Attribute info;
    /// Those that are in service or about to be, in order of index. Only these are end ports.
    std::vector<VirtualPort> ports;
    /// The others, in order of index. Their GUIDs and LIDs are mere claims.
    std::vector<VirtualPort> waiting;
    /// Index 0, unless it is Down or has not been read.
    std::optional<VirtualPort> own;

    bool is_enabled() const;
    /// `ports` and `waiting`, in order of index.
    std::vector<VirtualPort> all() const;
    /// Among `own`, `ports` and `waiting`, or null.
    const VirtualPort* find(unsigned index) const;
    bool operator==(const Virtualization&) const = default;
};

/// Whether this is an Active port of an NVIDIA adapter that shows the capability.
bool offers_virtual_ports(const Fabric& fabric, PortRef port);
/// All such ports.
std::vector<PortRef> carrier_ports(const Fabric& fabric);

/// The LID at which a virtual port of `physical` is reached. 0 while it lacks one that it needs.
inline Lid effective_lid(const HeldPort& physical, const VirtualPort& port) {
    if (port.needs_lid) return port.lid;
    for (const VirtualPort& other : physical.virtualization->ports)
        if (other.index == port.lid_index && other.needs_lid) return other.lid;
    return physical.lid();
}

}  // namespace weft
