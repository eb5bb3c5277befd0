// Up*/down* without roots: the farther a switch is from the nearest host, the higher it stands.
#pragma once

#include "routing/sdk/engine_api.hpp"

namespace weft::routing {

void route_dnup(const Graph& graph, const Options& options, Result& result);

}  // namespace weft::routing
