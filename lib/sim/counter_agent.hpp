// The performance agent, and the traffic and errors that it counts. Counters advance only when somebody looks.
#pragma once

#include "sim/world.hpp"

namespace weft::sim {

/// What the end port answers to a Get or Set of the performance class at this QP. Nothing if it drops the request.
std::optional<Mad> answer_performance(World& world, PortRef port, std::uint32_t qp, Mad request);

/// Counts what has happened at this port up to now. Call it before its rates change.
void advance_counters(World& world, PortRef port);

}  // namespace weft::sim
