#pragma once

#include <set>

#include "model/fabric.hpp"
#include "model/lids.hpp"
#include "routing/model/network.hpp"

namespace weft {

/// What routes must stay away from.
struct Avoided {
    /// Nodes, by GUID.
    std::set<Guid> nodes;
    /// Links, by either end. One is used all the same if it is the only way.
    std::set<Place> links;

    /// Port 0 stands for a whole switch.
    void add(const Place& place) {
        if (place.second == 0)
            nodes.insert(place.first);
        else
            links.insert(place);
    }
    Avoided with(const std::set<Place>& places) const {
        Avoided more = *this;
        for (const Place& place : places) more.add(place);
        return more;
    }
    bool operator==(const Avoided&) const = default;
};

/// The switches that the local port reaches, with their links and the endpoints that have LIDs.
/// `max_op_vls` is a code: see `vl_count`.
std::shared_ptr<const routing::Network> build_network(const Fabric& fabric, const LidMap& lids, unsigned max_op_vls,
                                                      const Avoided& avoided = {});

/// What `build_network` would give if only the hosts of these switches had changed since `previous`.
std::shared_ptr<const routing::Network> with_current_hosts(const routing::Network& previous, const Fabric& fabric,
                                                           const std::set<Guid>& switches, const LidMap& lids,
                                                           const Avoided& avoided);

/// LIDs counted from 1, for routing a topology that no manager has seen. Throws an Error if they run out.
LidMap number_ports(const Fabric& fabric, unsigned lmc);

}  // namespace weft
