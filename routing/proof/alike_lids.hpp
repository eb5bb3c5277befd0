// With groups, the hosts of one switch as a rule have the same choices everywhere, and one walk serves them all.
#pragma once

#include "routing/model/tables.hpp"
#include "routing/proof/wiring.hpp"

namespace weft::proof {

using AlikeLids = std::vector<Destination>;

/// Sorts `destinations` into sets whose packets may take the same links on the same SLs. One without an endpoint stays
/// alone. `tables.groups` must not be empty.
std::vector<AlikeLids> find_alike_lids(const routing::Graph& graph, const routing::Tables& tables,
                                       std::span<const Destination> destinations);

/// 0 for a LID that the rows lack.
inline std::uint8_t sl_to(const routing::Tables& tables, SwitchId source, std::size_t lid) {
    const bool is_known = !tables.path_sls.empty() && tables.path_sls[source] && lid < tables.path_sls[source]->size();
    return is_known ? (*tables.path_sls[source])[lid] : 0;
}

}  // namespace weft::proof
