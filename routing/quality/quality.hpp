// How good a routing is for traffic between hosts. Only first LIDs count, and all links count alike.
#pragma once

#include "routing/model/tables.hpp"

namespace weft::routing {

struct Quality {
    /// The most host pairs that are routed over one direction of a link between switches.
    std::uint64_t worst_link_load = 0;
    /// No routing that connects all hosts has a lower one.
    std::uint64_t least_worst_load = 0;
    /// A flow's mean share of its busiest link, when hosts are paired at random. The pairings are always the same.
    double bisection = 1;
    /// The length of the routes over that of the shortest paths.
    double stretch = 1;
    /// Host pairs whose route is dropped, goes astray or loops. They get no share, and count in no other figure.
    std::uint64_t unreachable_pairs = 0;
    /// For tables with groups: see `measure_spread_bisection`. All other figures are those of the static routes.
    std::optional<double> spread_bisection;
};

Quality measure(const Tables& tables);

/// The bisection in the model of routing/model/even_spread.hpp.
double measure_spread_bisection(const Tables& tables);

}  // namespace weft::routing
