#pragma once

#include <map>
#include <set>

#include "sim/network.hpp"

namespace weft {

/// The multicast masks of the simulated switches, followed from the Sets that they execute since they were powered on.
class HeldMasks {
public:
    explicit HeldMasks(const Fabric& fabric) : fabric_(fabric) {}

    /// For every MAD that arrives.
    void see(NodeId node, const Mad& mad);
    /// The switch has executed the Set of this piece that arrived last.
    void commit(NodeId node, std::uint32_t modifier);

    /// Those that any switch has a port for.
    std::set<Lid> mlids() const;
    /// Honours MulticastFDBTop.
    bool forwards(PortRef out, Lid mlid) const;

private:
    using Pieces = std::map<std::uint32_t, Attribute>;

    const Fabric& fabric_;
    std::map<NodeId, Pieces> arrived_;
    std::map<NodeId, Pieces> held_;
};

}  // namespace weft
