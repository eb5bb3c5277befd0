// Dimension order: on one VL for meshes and hypercubes, and with datelines on tori.
#include "routing/algo/grid/grid_discovery.hpp"
#include "routing/algo/grid/grid_placement.hpp"
#include "routing/algo/grid/grid_routing.hpp"
#include "routing/sdk/hints.hpp"

namespace weft::routing {
namespace {

constexpr unsigned kLongestRingWithoutDateline = 4;
constexpr std::uint64_t kNoSettings = 0;

/// The first switch of the file that is in the fabric decides for all: any other mixture could deadlock.
Layout in_listed_order(const Graph& graph, const Options& options, const Layout& layout) {
    std::vector<unsigned> order;
    const auto add = [&](unsigned dimension) {
        if (std::ranges::count(order, dimension) == 0) order.push_back(dimension);
    };
    for (const HintLine& line : read_hints(options, "port_search_ordering_file")) {
        const SwitchId id = graph.find_switch(line.guid);
        if (id == WEFT_NONE || !order.empty()) continue;
        for (const std::uint64_t port : line.numbers) {
            const LinkId link = graph.link_at(id, port);
            if (link == WEFT_NONE) continue;
            const Direction direction =
                layout.shape.direction_between(layout.places[id], layout.places[graph.links[link].to]);
            if (direction != WEFT_NONE) add(dimension_of(direction));
        }
    }
    std::vector<Axis> axes;
    for (const unsigned dimension : layout.shape.dimensions()) add(dimension);
    std::ranges::transform(order, std::back_inserter(axes),
                           [&](unsigned dimension) { return layout.shape.axes()[dimension]; });
    Layout ordered{Shape(std::move(axes)), std::vector<Place>(layout.places.size())};
    for (const SwitchId id : graph.switch_ids())
        for (const unsigned to : ordered.shape.dimensions())
            ordered.places[id] = ordered.shape.with_coordinate(ordered.places[id], to,
                                                               layout.shape.coordinate(layout.places[id], order[to]));
    return ordered;
}

void route(const Graph& graph, const Options& options, const Previous& previous, Result& result) {
    std::optional<Layout> layout = recall_layout(graph, previous, kNoSettings);
    if (!layout) layout = discover_layout(graph);
    layout = in_listed_order(graph, options, *layout);
    route_grid_plainly(graph, *layout, kLongestRingWithoutDateline, result);
    remember_layout(graph, *layout, kNoSettings, result);
    result.leave_to_host(WEFT_LEAVE_PORTS | WEFT_LEAVE_CABLES);
}

}  // namespace
}  // namespace weft::routing

WEFT_ENGINE("dor", weft::routing::route)
