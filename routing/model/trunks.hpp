#pragma once

#include <array>

#include "routing/model/tables.hpp"

namespace weft::routing {

/// The same for links of one switch that differ in nothing that a route or a VL map depends on.
using TrunkKey = std::array<std::uint32_t, 4>;

inline TrunkKey trunk_of(const Tables& tables, std::uint32_t link) {
    const weft_link& cable = tables.network->links[link];
    if (tables.class_count == 0) return {cable.to, cable.vls};
    return {cable.to, cable.vls, tables.port_classes[link], tables.port_classes[cable.reverse]};
}

}  // namespace weft::routing
