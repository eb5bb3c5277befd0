// What a topology can give its devices besides cables: virtual ports and adaptive routing. Only NVIDIA's take them.
#pragma once

#include "model/fabric.hpp"
#include "topology/parameters.hpp"

namespace weft {

constexpr unsigned kMostVirtualPortsPerPort = 1024;
constexpr unsigned kMostVirtualPorts = 1U << 18;
constexpr unsigned kUsualGroups = 2048;
constexpr unsigned kMostGroups = 4095;

struct Features {
    /// Each cabled port of a host runs this many virtual ports that require LIDs. With 0 it only could.
    std::optional<unsigned> vports;
    /// A switch has adaptive routing with room for `groups`, and a host takes packets out of order.
    bool adaptive = false;
    unsigned groups = kUsualGroups;

    /// From `vports`, `adaptive` and `ar_groups`.
    static Features from(Parameters& parameters);
};

/// By node. What a device has already, it keeps unless it is given anew. Throws an Error beyond `kMostVirtualPorts`.
void add_features(Fabric& fabric, const std::vector<Features>& features);
void add_features(Fabric& fabric, const Features& for_all);

/// Also sets the bits of PortInfo that announce it.
void give_virtualization(Port& port, Virtualization virtualization);

}  // namespace weft
