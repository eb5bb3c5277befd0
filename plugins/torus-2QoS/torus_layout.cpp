#include "plugins/torus-2QoS/torus_layout.hpp"

#include "routing/algo/grid/grid_discovery.hpp"
#include "routing/algo/grid/grid_placement.hpp"

namespace weft::routing {
namespace {

constexpr std::size_t kMostTorusDimensions = 4;

/// In a shape that wraps everywhere, because the seed of a mesh need not be at its corner.
Layout place_seed(const Graph& graph, const Shape& shape, const TorusSeed& seed) {
    Layout layout{shape.closed(), std::vector<Place>(graph.switches.size(), WEFT_NONE)};
    const auto put = [&](std::uint64_t guid, Place place) {
        const SwitchId id = graph.find_switch(guid);
        if (id == WEFT_NONE) fail("switch {:#x} is missing", guid);
        layout.places[id] = place;
    };
    Place centre = 0;
    for (const unsigned dimension : shape.dimensions())
        centre = shape.shifted(centre, dimension, -seed.datelines[dimension]);
    put(seed.centre, centre);
    for (const Direction direction : shape.directions())
        if (seed.neighbours[direction] != 0)
            put(seed.neighbours[direction],
                shape.shifted(centre, dimension_of(direction), is_forward(direction) ? 1 : -1));
    return layout;
}

/// Moves the ends of each open dimension to where no cable crosses. If it is cabled as a ring, they stay.
Layout align_mesh_edges(const Graph& graph, Layout layout, const Shape& shape) {
    for (const unsigned dimension : shape.dimensions()) {
        const Axis& axis = shape.axes()[dimension];
        if (axis.wraps) continue;
        for (unsigned moves = 0; moves < axis.radix && has_link_round(graph, layout, dimension); ++moves)
            for (Place& place : layout.places) place = shape.shifted(place, dimension, 1);
    }
    layout.shape = shape;
    return layout;
}

std::vector<unsigned> sorted_radices(const Shape& shape) {
    std::vector<unsigned> radices;
    for (const Axis& axis : shape.axes())
        if (axis.radix == 4 && axis.wraps)
            radices.insert(radices.end(), {2, 2});
        else if (axis.radix > 1)
            radices.push_back(axis.radix);
    std::ranges::sort(radices);
    return radices;
}

Layout seedless_layout(const Graph& graph, const TorusConfig& config) {
    Layout layout = unconfigured_layout(graph);
    if (sorted_radices(layout.shape) != sorted_radices(config.shape))
        fail("the fabric is a {}, not the {} of {}", layout.shape.name(), config.shape.name(), config.file);
    return layout;
}

}  // namespace

Layout configured_layout(const Graph& graph, const TorusConfig& config) {
    if (config.seeds.empty()) return seedless_layout(graph, config);
    std::vector<std::string> objections;
    for (const TorusSeed& seed : config.seeds) {
        try {
            return align_mesh_edges(graph, complete_layout(graph, place_seed(graph, config.shape, seed)), config.shape);
        } catch (const Error& misfit) {
            objections.push_back(fmt::format("with the seed of line {}, {}", seed.line, misfit.what()));
        }
    }
    fail("the fabric does not match the {} of {}: {}", config.shape.name(), config.file, join(objections, "; "));
}

Layout unconfigured_layout(const Graph& graph) {
    Layout layout = fold_into_rings(graph, discover_layout(graph));
    if (layout.shape.axes().size() > kMostTorusDimensions)
        fail("the fabric is a {}, and {} dimensions is the most; try dor", layout.shape.name(), kMostTorusDimensions);
    return layout;
}

}  // namespace weft::routing
