#pragma once

#include <optional>

#include "routing/proof/proof.hpp"

namespace weft::routing {

/// The VL on which a packet leaves by `link`, having come by `from` or else from a host. As in the proof, it is 0
/// without maps of the engine's own.
inline std::uint8_t vl_on(const Tables& tables, std::optional<proof::Lane> from, LinkId link, unsigned sl) {
    if (tables.class_count == 0) return 0;
    const auto& links = tables.network->links;
    const unsigned in = from ? tables.port_classes[links[from->link].reverse] : 0;
    return wrap_vl(tables.vl_maps[in * tables.class_count + tables.port_classes[link]].vl[sl], links[link].vls);
}

}  // namespace weft::routing
