#include "routing/algo/grid/grid.hpp"

#include <algorithm>

#include "base/text.hpp"

namespace weft::routing {

Shape::Shape(std::vector<Axis> axes) : axes_(std::move(axes)) {
    if (axes_.size() > kMostDimensions) fail("a grid has at most {} dimensions", kMostDimensions);
    for (Axis& axis : axes_) {
        if (axis.radix == 0 || axis.radix > kMostPlaces / place_count_)
            fail("a grid has 1 to {} switches", kMostPlaces);
        axis.wraps = axis.wraps && axis.radix > 2;
        strides_.push_back(place_count_);
        place_count_ *= axis.radix;
    }
}

Place Shape::shifted(Place place, unsigned dimension, int steps) const {
    const int radix = static_cast<int>(axes_[dimension].radix);
    return with_coordinate(place, dimension, (coordinate(place, dimension) + radix + steps % radix) % radix);
}

Place Shape::step(Place place, Direction direction) const {
    const unsigned dimension = dimension_of(direction);
    const unsigned edge = is_forward(direction) ? axes_[dimension].radix - 1 : 0;
    if (coordinate(place, dimension) != edge)
        return is_forward(direction) ? place + strides_[dimension] : place - strides_[dimension];
    return axes_[dimension].wraps ? shifted(place, dimension, is_forward(direction) ? 1 : -1) : WEFT_NONE;
}

Direction Shape::direction_between(Place from, Place to) const {
    for (const Direction direction : directions())
        if (step(from, direction) == to) return direction;
    return WEFT_NONE;
}

Shape Shape::closed() const {
    std::vector<Axis> rings = axes_;
    for (Axis& axis : rings) axis.wraps = true;
    return Shape(rings);
}

std::string Shape::name() const {
    if (axes_.empty()) return "single switch";
    if (axes_.size() > 2 && std::ranges::all_of(axes_, [](const Axis& axis) { return axis.radix == 2; }))
        return fmt::format("hypercube of {} dimensions", axes_.size());
    const bool is_torus = std::ranges::any_of(axes_, &Axis::wraps);
    std::vector<std::string> radices;
    radices.reserve(axes_.size());
    for (const Axis& axis : axes_)
        radices.push_back(fmt::format("{}{}", axis.radix, is_torus && !axis.wraps && axis.radix > 2 ? "m" : ""));
    return join(radices, "x") + (is_torus ? " torus" : " mesh");
}

Grid::Grid(const Graph& fabric, const Layout& layout)
    : graph(fabric),
      shape(layout.shape),
      places_(layout.places),
      switch_at_(shape.place_count(), WEFT_NONE),
      links_(places_.size() * shape.directions().size()),
      neighbours_(links_.size(), WEFT_NONE),
      link_dimensions_(graph.links.size(), WEFT_NONE) {
    for (const SwitchId id : graph.switch_ids()) {
        switch_at_[places_[id]] = id;
        for (const unsigned dimension : shape.dimensions())
            coordinates_.push_back(shape.coordinate(places_[id], dimension));
    }
    for (const LinkId id : graph.link_ids()) {
        const weft_link& link = graph.links[id];
        const Direction direction = shape.direction_between(places_[link.from], places_[link.to]);
        if (direction == WEFT_NONE) continue;
        links_[slot(link.from, direction)].push_back(id);
        neighbours_[slot(link.from, direction)] = link.to;
        link_dimensions_[id] = dimension_of(direction);
    }
    for (const SwitchId id : graph.switch_ids())
        for (const Direction direction : shape.directions()) reaches_.push_back(measure_reach(id, direction));
}

unsigned Grid::measure_reach(SwitchId id, Direction direction) const {
    const unsigned radix = shape.axes()[dimension_of(direction)].radix;
    unsigned steps = 0;
    for (SwitchId at = neighbour(id, direction); at != WEFT_NONE && steps < radix; at = neighbour(at, direction))
        ++steps;
    return steps;
}

bool Grid::is_whole() const {
    if (lacks_switches()) return false;
    for (const unsigned along : shape.dimensions()) {
        const std::size_t cables = links(switch_at(0), forward(along)).size();
        for (const SwitchId id : graph.switch_ids())
            if (shape.step(places_[id], forward(along)) != WEFT_NONE && links(id, forward(along)).size() != cables)
                return false;
    }
    return true;
}

std::vector<SwitchId> Grid::find_cut(unsigned dimension) const {
    // Each piece of a ring has one switch with nothing ahead of it.
    std::vector<SwitchId> end_of_ring(shape.place_count(), WEFT_NONE);
    for (const SwitchId id : graph.switch_ids()) {
        if (neighbour(id, forward(dimension)) != WEFT_NONE) continue;
        SwitchId& end = end_of_ring[shape.with_coordinate(places_[id], dimension, 0)];
        if (end != WEFT_NONE) return {end, id};
        end = id;
    }
    return {};
}

}  // namespace weft::routing
