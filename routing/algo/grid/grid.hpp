// Meshes, tori and hypercubes: switches at the places of a grid, some of which may be empty.
//
// grid_discovery and grid_placement give each switch its coordinates. grid_routing then routes in dimension order by
// the rules of grid_paths, and grid_dependencies checks for credit loops where switches are missing.
#pragma once

#include <string>

#include "routing/graph/graph.hpp"

namespace weft::routing {

/// Each dimension needs a port class of its own.
constexpr unsigned kMostDimensions = WEFT_PORT_CLASSES - 1;
/// Each switch needs a unicast LID.
constexpr std::uint32_t kMostPlaces = 0xbfff;

/// All coordinates in one number.
using Place = std::uint32_t;
/// Twice the dimension, plus one towards lower coordinates.
using Direction = std::uint32_t;

constexpr Direction forward(unsigned dimension) { return 2 * dimension; }
constexpr Direction backward(unsigned dimension) { return 2 * dimension + 1; }
constexpr Direction opposite(Direction direction) { return direction ^ 1U; }
constexpr unsigned dimension_of(Direction direction) { return direction / 2; }
constexpr bool is_forward(Direction direction) { return direction % 2 == 0; }

struct Axis {
    unsigned radix = 1;
    /// The dateline of a ring lies between its last coordinate and 0.
    bool wraps = false;
};

class Shape {
public:
    /// Axes shorter than 3 never wrap. Throws if there are too many dimensions or places.
    explicit Shape(std::vector<Axis> axes = {});

    const std::vector<Axis>& axes() const { return axes_; }
    Ids dimensions() const { return {0U, static_cast<std::uint32_t>(axes_.size())}; }
    Ids directions() const { return {0U, static_cast<std::uint32_t>(2 * axes_.size())}; }
    std::uint32_t place_count() const { return place_count_; }

    unsigned coordinate(Place place, unsigned dimension) const {
        return place / strides_[dimension] % axes_[dimension].radix;
    }
    Place with_coordinate(Place place, unsigned dimension, unsigned value) const {
        return place + (value - coordinate(place, dimension)) * strides_[dimension];
    }
    /// Goes round, whether or not the axis wraps.
    Place shifted(Place place, unsigned dimension, int steps) const;
    /// WEFT_NONE beyond the edge.
    Place step(Place place, Direction direction) const;
    /// WEFT_NONE unless the two are one step apart.
    Direction direction_between(Place from, Place to) const;

    /// The same, with every axis wrapping.
    Shape closed() const;
    /// Such as "6x6x8 torus".
    std::string name() const;

private:
    std::vector<Axis> axes_;
    std::vector<std::uint32_t> strides_;
    std::uint32_t place_count_ = 1;
};

struct Layout {
    Shape shape;
    /// By switch. WEFT_NONE where it is not known yet.
    std::vector<Place> places;
};

/// A complete layout with its links. Links that do not join neighbouring places are left out.
class Grid {
public:
    Grid(const Graph& fabric, const Layout& layout);

    const Graph& graph;
    const Shape shape;

    Place place(SwitchId id) const { return places_[id]; }
    /// WEFT_NONE if the switch is missing.
    SwitchId switch_at(Place place) const { return switch_at_[place]; }
    bool lacks_switches() const { return places_.size() < switch_at_.size(); }
    std::span<const unsigned> coordinates(SwitchId id) const {
        return {coordinates_.data() + id * shape.axes().size(), shape.axes().size()};
    }

    /// The parallel links, in order of port.
    std::span<const LinkId> links(SwitchId id, Direction direction) const { return links_[slot(id, direction)]; }
    /// WEFT_NONE if no link leads there.
    SwitchId neighbour(SwitchId id, Direction direction) const { return neighbours_[slot(id, direction)]; }
    /// How many steps lead straight on. On an intact ring, that is its radix.
    unsigned reach(SwitchId id, Direction direction) const { return reaches_[slot(id, direction)]; }
    /// WEFT_NONE for a link that is left out.
    unsigned dimension(LinkId link) const { return link_dimensions_[link]; }
    /// Whether no switch is missing, and all neighbours in one dimension have as many cables.
    bool is_whole() const;
    /// Two switches of one ring or line of this dimension that it no longer joins, or nothing.
    std::vector<SwitchId> find_cut(unsigned dimension) const;

    /// Numbers the pairs of switch and direction densely.
    std::size_t slot(SwitchId id, Direction direction) const { return id * shape.axes().size() * 2 + direction; }
    std::size_t slot_count() const { return links_.size(); }

private:
    unsigned measure_reach(SwitchId id, Direction direction) const;

    std::vector<Place> places_;
    std::vector<SwitchId> switch_at_;
    std::vector<unsigned> coordinates_;
    std::vector<std::vector<LinkId>> links_;
    std::vector<SwitchId> neighbours_;
    std::vector<unsigned> reaches_;
    std::vector<unsigned> link_dimensions_;
};

}  // namespace weft::routing
