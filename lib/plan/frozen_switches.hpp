#pragma once

#include <bitset>
#include <map>

#include "plan/network_builder.hpp"
#include "routing/model/tables.hpp"

namespace weft {

using FrozenMasks = std::map<Guid, std::bitset<256>>;

/// Running switches that cannot be programmed, but are the only way to some hosts. They stay in the routed network with
/// the tables that they hold.
class FrozenSwitches {
public:
    struct Result {
        /// Null if their tables do not fit the rest.
        std::shared_ptr<const routing::Tables> tables;
        std::string fault;
    };

    /// Chooses among `candidates`, which are all in `avoided`.
    FrozenSwitches(const Fabric& fabric, const LidMap& lids, const std::set<Guid>& candidates, Avoided avoided);

    const std::set<Guid>& guids() const { return guids_; }
    /// What is still to be routed around.
    const Avoided& avoided() const { return avoided_; }
    /// May run off the loop.
    Result apply_to(const std::shared_ptr<const routing::Tables>& planned, const FrozenMasks& masks,
                    bool must_fit_multicast) const;

private:
    void keep(const Fabric& fabric, NodeId id);

    Avoided avoided_;
    std::set<Guid> guids_;
    std::map<Guid, routing::Row> rows_;
    /// What would be left without them.
    std::shared_ptr<const routing::Network> rest_;
};

}  // namespace weft
