#pragma once

#include <set>

#include "state/shared_state.hpp"

namespace weft {

/// Which subnet a state is of. Hosts go by their ports, since an adapter may have a port on each of two subnets.
struct SubnetRecord {
    /// How far two records show the same subnet, the least first.
    enum class Match { none, by_hosts, by_switches };

    /// Node GUIDs.
    std::set<Guid> switches;
    /// The port GUIDs of adapters and routers. The manager's own is left out, as its cable is the one in doubt.
    std::set<Guid> ports;

    static SubnetRecord of(const Fabric& fabric);
    /// For the files of earlier releases, which have no record: the devices that they mention.
    static SubnetRecord of(const SharedState& state);

    bool empty() const { return switches.empty() && ports.empty(); }
    /// Whether it has all that `of` would take from this node.
    bool has_node(const Fabric& fabric, Guid node) const;
    void add(const SubnetRecord& other);
    /// Either may be a part of the subnet, so most of the smaller one must be in the larger.
    Match match(const SubnetRecord& other) const;
    bool operator==(const SubnetRecord&) const = default;
};

}  // namespace weft
