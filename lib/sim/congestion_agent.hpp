#pragma once

#include "sim/world.hpp"

namespace weft::sim {

/// What the end port answers to a Get or Set of the congestion control class. Nothing if it drops the request.
std::optional<Mad> answer_congestion(World& world, PortRef port, Mad request);

}  // namespace weft::sim
