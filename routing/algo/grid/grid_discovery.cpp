#include "routing/algo/grid/grid_discovery.hpp"

#include <boost/pending/disjoint_sets.hpp>

#include <algorithm>
#include <array>
#include <map>
#include <optional>
#include <set>

#include "routing/algo/grid/grid_placement.hpp"

namespace weft::routing {
namespace {

/// A fault hides the directions of links only near itself, so a few starting points are enough.
constexpr std::size_t kMostSurveys = 512;
constexpr std::size_t kMostAttempts = 16;
constexpr unsigned kMostGuessedGaps = 3;
constexpr std::string_view kNoGrid = "not a torus, mesh or hypercube";

using Square = std::array<SwitchId, 4>;

/// Tells going straight on from turning. Opposite sides of a square of links are parallel, and its adjacent sides
/// cross. What one square shows holds for all links parallel to its sides, which bridges the gaps that faults leave.
class LinkDirections {
public:
    LinkDirections(const Graph& graph, const Neighbours& neighbours)
        : neighbours_(neighbours), parallel_(neighbours.size() * kMostNeighbours) {
        for (const SwitchId id : graph.switch_ids())
            if (neighbours[id].size() > kMostNeighbours)
                fail("{}: {} has links to {} switches", kNoGrid, graph.switches[id].name, neighbours[id].size());
        for (const SwitchId id : graph.switch_ids()) {
            for (const auto& [far, via] : two_steps_from(id)) {
                if (via.size() > 2)
                    fail("{}: {} and {} have {} neighbours in common", kNoGrid, graph.switches[id].name,
                         graph.switches[far].name, via.size());
                // The sides of a triangle are one ring of 3.
                if (std::ranges::binary_search(neighbours[id], far))
                    parallel_.union_set(edge(id, far), edge(id, via[0]));
                if (via.size() < 2) continue;
                parallel_.union_set(edge(id, via[0]), edge(via[1], far));
                parallel_.union_set(edge(id, via[1]), edge(via[0], far));
                squares_.push_back({id, far, via[0], via[1]});
            }
        }
        for (const auto& [corner, far, left, right] : squares_)
            crossing_.insert(families(edge(corner, left), edge(corner, right)));
    }

    /// Each starts with two opposite corners, and is listed once for each diagonal.
    const std::vector<Square>& squares() const { return squares_; }

    /// The neighbours of `at` that are no turn for a packet from `from`.
    std::vector<SwitchId> straight_on(SwitchId from, SwitchId at) {
        std::vector<SwitchId> found;
        for (const SwitchId next : neighbours_[at])
            if (next != from && !crossing_.contains(families(edge(from, at), edge(at, next)))) found.push_back(next);
        return found;
    }

private:
    static constexpr std::size_t kMostNeighbours = 2 * kMostDimensions;

    /// For each higher switch, the switches between.
    std::map<SwitchId, std::vector<SwitchId>> two_steps_from(SwitchId id) const {
        std::map<SwitchId, std::vector<SwitchId>> found;
        for (const SwitchId via : neighbours_[id])
            for (const SwitchId far : neighbours_[via])
                if (far > id) found[far].push_back(via);
        return found;
    }

    std::size_t edge(SwitchId one, SwitchId other) const {
        const auto [low, high] = std::minmax(one, other);
        return low * kMostNeighbours + (std::ranges::find(neighbours_[low], high) - neighbours_[low].begin());
    }

    std::pair<std::size_t, std::size_t> families(std::size_t one, std::size_t other) {
        return std::minmax({parallel_.find_set(one), parallel_.find_set(other)});
    }

    const Neighbours& neighbours_;
    boost::disjoint_sets_with_storage<> parallel_;
    std::set<std::pair<std::size_t, std::size_t>> crossing_;
    std::vector<Square> squares_;
};

using Row = std::vector<SwitchId>;

/// Lengthens the row until it ends or closes. False if the way is unclear.
bool extend(LinkDirections& link_directions, std::size_t switch_count, Row& row) {
    std::vector<bool> is_in_row(switch_count);
    for (const SwitchId id : row) is_in_row[id] = true;
    for (;;) {
        const std::vector<SwitchId> next = link_directions.straight_on(row[row.size() - 2], row.back());
        if (next.size() > 1) return false;
        if (next.empty() || next.front() == row.front()) return true;
        if (is_in_row[next.front()]) return false;
        is_in_row[next.front()] = true;
        row.push_back(next.front());
    }
}

/// The layout that the rows through `start` suggest, with only their switches placed.
std::optional<Layout> layout_from_rows(LinkDirections& link_directions, const Neighbours& neighbours, SwitchId start) {
    std::vector<Row> rows;
    std::vector<Axis> axes;
    std::set<SwitchId> seen;
    std::uint64_t size = 1;
    for (const SwitchId first : neighbours[start]) {
        if (seen.contains(first)) continue;
        Row row{start, first};
        if (!extend(link_directions, neighbours.size(), row)) return std::nullopt;
        std::ranges::reverse(row);
        if (!extend(link_directions, neighbours.size(), row)) return std::nullopt;
        size *= row.size();
        if (size > kMostPlaces) return std::nullopt;
        seen.insert(row.begin(), row.end());
        axes.push_back({static_cast<unsigned>(row.size()), true});
        rows.push_back(std::move(row));
    }
    if (size < neighbours.size() || size > 2 * neighbours.size()) return std::nullopt;

    Layout layout{Shape(axes), std::vector<Place>(neighbours.size(), WEFT_NONE)};
    Place centre = 0;
    for (const unsigned dimension : layout.shape.dimensions()) {
        const Row& row = rows[dimension];
        centre = layout.shape.with_coordinate(centre, dimension, std::ranges::find(row, start) - row.begin());
    }
    layout.places[start] = centre;
    for (const unsigned dimension : layout.shape.dimensions())
        for (unsigned at = 0; at < rows[dimension].size(); ++at)
            layout.places[rows[dimension][at]] = layout.shape.with_coordinate(centre, dimension, at);
    return layout;
}

/// In two dimensions a few faults can blur every row, but there are also few shapes of the right size to try.
std::vector<Layout> guess_planes(const std::vector<Square>& squares, const Neighbours& neighbours) {
    const unsigned count = neighbours.size();
    if (squares.size() < count / 2 || count > kMostPlaces - kMostGuessedGaps ||
        std::ranges::any_of(neighbours, [](const auto& list) { return list.size() > 4; }))
        return {};
    std::vector<Layout> seeds;
    for (unsigned size = count; size <= count + kMostGuessedGaps; ++size) {
        for (unsigned width = 3; width <= size / 3; ++width) {
            if (size % width != 0) continue;
            Layout& seed = seeds.emplace_back(
                Layout{Shape({{width, true}, {size / width, true}}), std::vector<Place>(count, WEFT_NONE)});
            const auto [corner, far, left, right] = squares.front();
            seed.places[corner] = 0;
            seed.places[left] = seed.shape.step(0, forward(0));
            seed.places[right] = seed.shape.step(0, forward(1));
            seed.places[far] = seed.shape.step(seed.places[left], forward(1));
        }
    }
    return seeds;
}

/// The likeliest shapes come first.
std::vector<Layout> survey_all(const Graph& graph) {
    const Neighbours neighbours = find_neighbours(graph);
    LinkDirections link_directions(graph, neighbours);
    std::vector<SwitchId> starts(graph.switch_ids().begin(), graph.switch_ids().end());
    std::ranges::stable_sort(starts, std::greater(), [&](SwitchId id) { return neighbours[id].size(); });
    starts.resize(std::min(starts.size(), kMostSurveys));
    std::vector<Layout> seeds;
    for (const SwitchId start : starts)
        if (auto seed = layout_from_rows(link_directions, neighbours, start)) seeds.push_back(std::move(*seed));
    std::ranges::stable_sort(seeds, {}, [](const Layout& seed) { return seed.shape.place_count(); });
    seeds.resize(std::min(seeds.size(), kMostAttempts));
    std::ranges::move(guess_planes(link_directions.squares(), neighbours), std::back_inserter(seeds));
    return seeds;
}

/// One dimension of a layout, apart from the others.
struct Column {
    Axis axis;
    /// By switch.
    std::vector<unsigned> coordinates;
};

Column column_of(const Layout& layout, unsigned dimension) {
    Column column{layout.shape.axes()[dimension], {}};
    for (const Place place : layout.places) column.coordinates.push_back(layout.shape.coordinate(place, dimension));
    return column;
}

Layout assemble(const Graph& graph, const std::vector<Column>& columns) {
    std::vector<Axis> axes(columns.size());
    std::ranges::transform(columns, axes.begin(), &Column::axis);
    Layout layout{Shape(axes), std::vector<Place>(graph.switches.size())};
    for (const unsigned dimension : layout.shape.dimensions())
        for (const SwitchId id : graph.switch_ids())
            layout.places[id] =
                layout.shape.with_coordinate(layout.places[id], dimension, columns[dimension].coordinates[id]);
    return layout;
}

/// Makes the layout independent of where the search started, so that a standby manager finds the same one.
Layout normalise(const Graph& graph, const Layout& layout) {
    const Grid grid(graph, layout);
    std::multimap<SwitchId, Column> by_neighbour;
    for (const unsigned dimension : layout.shape.dimensions()) {
        Column column = column_of(layout, dimension);
        column.axis.wraps = has_link_round(graph, layout, dimension);
        const auto beside_first = [&](Direction direction) {
            const Place place = layout.shape.step(layout.places[0], direction);
            return place == WEFT_NONE ? WEFT_NONE : grid.switch_at(place);
        };
        const SwitchId ahead = beside_first(forward(dimension));
        const SwitchId behind = beside_first(backward(dimension));
        const unsigned radix = column.axis.radix;
        if (behind < ahead)
            for (unsigned& value : column.coordinates) value = radix - 1 - value;
        const unsigned origin = column.axis.wraps ? column.coordinates[0] : 0;
        for (unsigned& value : column.coordinates) value = (value + radix - origin) % radix;
        by_neighbour.emplace(std::min(ahead, behind), std::move(column));
    }
    std::vector<Column> columns;
    for (auto& entry : by_neighbour) columns.insert(columns.begin(), std::move(entry.second));
    return assemble(graph, columns);
}

/// Going round a square visits 00, 01, 11 and 10.
Column ring_of(const Column& high, Column low) {
    low.axis = {4, true};
    for (std::size_t id = 0; id < low.coordinates.size(); ++id)
        low.coordinates[id] = 2 * high.coordinates[id] + (high.coordinates[id] ^ low.coordinates[id]);
    return low;
}

}  // namespace

Layout discover_layout(const Graph& graph) {
    std::string objection;
    for (const Layout& seed : survey_all(graph)) {
        try {
            return normalise(graph, complete_layout(graph, seed));
        } catch (const Error& misfit) {
            if (objection.empty())
                objection = fmt::format("it is nearest to a {}, but {}", seed.shape.name(), misfit.what());
        }
    }
    fail("{}: {}", kNoGrid, objection.empty() ? "its links form no straight rows that span it" : objection);
}

Layout fold_into_rings(const Graph& graph, const Layout& layout) {
    std::vector<Column> columns;
    std::vector<unsigned> short_ones;
    for (const unsigned dimension : layout.shape.dimensions()) {
        if (layout.shape.axes()[dimension].radix == 2)
            short_ones.push_back(dimension);
        else
            columns.push_back(column_of(layout, dimension));
    }
    if (short_ones.size() % 2 == 1) {
        // The one that is left over must have all its links.
        const Grid grid(graph, layout);
        const auto odd =
            std::ranges::min_element(short_ones, {}, [&](unsigned one) { return grid.find_cut(one).size(); });
        columns.push_back(column_of(layout, *odd));
        short_ones.erase(odd);
    }
    for (std::size_t next = 0; next < short_ones.size(); next += 2)
        columns.push_back(ring_of(column_of(layout, short_ones[next]), column_of(layout, short_ones[next + 1])));
    return assemble(graph, columns);
}

}  // namespace weft::routing
