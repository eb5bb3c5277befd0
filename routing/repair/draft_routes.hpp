// Follows the routes of a draft, on the lanes that packets would take.
#pragma once

#include "routing/proof/dependency_graph.hpp"
#include "routing/repair/draft.hpp"

namespace weft::repair {

using routing::LinkId;
using routing::SwitchId;
using Turns = std::vector<proof::Dependency>;

/// A draft with what is needed to read it. All three must outlive this.
struct DraftRoutes {
    const routing::Graph& graph;
    /// For the path SLs and VL maps. Their LFTs are not read.
    const routing::Tables& lanes;
    Draft& draft;

    LinkId link_from(SwitchId id, std::uint16_t lid) const { return graph.link_at(id, draft.port(id, lid)); }
    /// Appends the turns of the route from `source`. False if it does not arrive.
    bool add_turns(SwitchId source, const proof::Destination& to, Turns& turns) const;
    /// The same for those of `sources` that have hosts, if `to` is a host.
    bool add_host_turns(std::span<const SwitchId> sources, const proof::Destination& to, Turns& turns) const;
    /// `switches`, and all whose routes to `lid` pass one of them.
    std::vector<SwitchId> with_upstream(std::vector<SwitchId> switches, std::uint16_t lid) const;
};

}  // namespace weft::repair
