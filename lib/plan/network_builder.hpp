#pragma once

#include <set>

#include "fabric/fabric.hpp"
#include "routing/host/network.hpp"

namespace weft {

struct LidRange {
    /// 0: the port has none.
    Lid first = 0;
    std::uint16_t count = 1;
    bool operator==(const LidRange&) const = default;
};
/// By port GUID.
using LidMap = std::unordered_map<Guid, LidRange>;

/// What routes must stay away from.
struct Avoided {
    /// Nodes, by GUID.
    std::set<Guid> nodes;
    /// Links, by node GUID and port of either end. One is used all the same if it is the only way.
    std::set<std::pair<Guid, std::uint8_t>> links;
};

/// The switches that the local port reaches, with their links and the endpoints that have LIDs.
/// `max_op_vls` is a code: see `vl_count`.
std::shared_ptr<const routing::Network> build_network(const Fabric& fabric, const LidMap& lids, unsigned max_op_vls,
                                                      const Avoided& avoided = {});

/// LIDs counted from 1, for routing a topology that no manager has seen. Throws an Error if they run out.
LidMap number_ports(const Fabric& fabric, unsigned lmc);

}  // namespace weft
