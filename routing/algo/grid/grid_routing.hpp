// Dimension-order routing of meshes, tori and hypercubes. Each function refuses by throwing, with the reason.
#pragma once

#include "routing/algo/grid/grid_paths.hpp"

namespace weft::routing {

struct GridSettings {
    Lanes lanes;
    /// The order in which a switch's ports are dealt to parallel links. Ports that it lacks follow by number.
    std::vector<unsigned> port_order;
    /// Where the coordinates come from, for the operator.
    std::string origin;
};

/// Fills in routes, path SLs, VL maps, the multicast tree and the explanation. After a refusal `result` is untouched.
void route_grid(const Grid& grid, const GridSettings& settings, Result& result);

/// Uses as few SLs and VLs as it can: none on an intact mesh or hypercube, and datelines on rings longer than
/// `longest_without_sl`, which is at least 4.
void route_grid_plainly(const Graph& graph, const Layout& layout, unsigned longest_without_sl, Result& result);

/// One VL, unless a ring has 5 switches or more. Then turns against the order of dimensions have a VL too, before any
/// fault needs it.
Lanes lanes_on_sl0(const Shape& shape);

/// Safe with all traffic on SL 0. After a refusal `result` is untouched.
void route_grid_on_sl0(const Graph& graph, const Layout& layout, Result& result);

/// The port classes and SL2VL maps alone.
void set_grid_maps(const Grid& grid, const Lanes& lanes, Result& result);

}  // namespace weft::routing
