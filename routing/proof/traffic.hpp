// Follows routes, and gathers the dependencies and loads that they cause.
#pragma once

#include "routing/proof/dependency_set.hpp"
#include "routing/proof/route_tree.hpp"

namespace weft::proof {

/// The switches whose routes to one LID do not arrive.
struct Gap {
    Destination destination;
    std::vector<SwitchId> cut_off;
};

/// Only routes that arrive count.
struct Traffic {
    DependencySet between_hosts;
    /// Together with `between_hosts`, all dependencies.
    DependencySet management;
    /// By link: see `Evidence`.
    std::vector<std::uint64_t> loads;
    std::uint16_t sls = 0, vls = 0;
    /// That of the lowest LID whose routes have one.
    std::string fault;
};

/// Empty, with room for the VLs that `tables` use.
Traffic no_traffic(const std::shared_ptr<const Wiring>& wiring, const routing::Tables& tables);

/// Adds the routes to `destinations`. `gaps`, unless null, receives those that do not arrive, in order of LID.
void add_routes(Traffic& traffic, const routing::Tables& tables, std::span<const Destination> destinations,
                std::uint16_t dropped_sls, std::vector<Gap>* gaps = nullptr);

/// By link, the load of just the routes to `destinations`. `on_gap` gets, on any thread, the trees that miss a switch.
std::vector<std::uint64_t> link_loads(const routing::Graph& graph, const routing::Tables& tables,
                                      std::span<const Destination> destinations,
                                      const std::function<void(const RouteTree&)>& on_gap = {});

/// In order of LID.
std::vector<Destination> all_destinations(const routing::Graph& graph);

}  // namespace weft::proof
