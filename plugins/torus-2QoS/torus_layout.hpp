// The coordinates of a torus. Each function throws if the fabric does not fit.
#pragma once

#include "plugins/torus-2QoS/torus_config.hpp"

namespace weft::routing {

/// From the first seed that works or, if the file has none, from the cables.
Layout configured_layout(const Graph& graph, const TorusConfig& config);
/// From the cables alone, in up to four dimensions.
Layout unconfigured_layout(const Graph& graph);

}  // namespace weft::routing
