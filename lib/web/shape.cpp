#include "web/shape.hpp"

#include <nlohmann/json.hpp>

#include <numeric>

#include "base/text.hpp"
#include "plan/network_builder.hpp"
#include "routing/algo/dragonfly/groups.hpp"
#include "routing/algo/grid/grid_discovery.hpp"
#include "routing/algo/tree/tree_shape.hpp"
#include "routing/graph/distances.hpp"
#include "web/whole_fabric.hpp"

namespace weft::web {
namespace {

using routing::Graph;
using routing::SwitchId;

struct Arrangement {
    std::string_view kind;
    /// By switch.
    std::vector<std::vector<std::uint32_t>> places;
};

Arrangement one_number_each(std::string_view kind, const std::vector<std::uint32_t>& numbers) {
    Arrangement arrangement{kind, {}};
    for (const std::uint32_t number : numbers) arrangement.places.push_back({number});
    return arrangement;
}

using Coordinates = std::vector<std::uint32_t>;

bool are_in_line(const Coordinates& a, const Coordinates& b) {
    return std::inner_product(a.begin(), a.end(), b.begin(), 0, std::plus(), std::not_equal_to()) == 1;
}

/// The free place that is in line with the most of them, or none.
Coordinates place_between(const std::vector<Coordinates>& neighbours, const std::set<Coordinates>& taken) {
    Coordinates best;
    std::ptrdiff_t most = 1;
    for (const Coordinates& from : neighbours) {
        for (std::size_t axis = 0; axis < from.size(); ++axis) {
            // Across a gap, or round a corner.
            std::set<std::uint32_t> values{from[axis] + 1};
            for (const Coordinates& other : neighbours) values.insert(other[axis]);
            for (const std::uint32_t value : values) {
                Coordinates place = from;
                place[axis] = value;
                const std::ptrdiff_t count = std::ranges::count_if(
                    neighbours, [&](const Coordinates& each) { return are_in_line(place, each); });
                if (count <= most || taken.contains(place)) continue;
                best = place;
                most = count;
            }
        }
    }
    return best;
}

/// The engine has no place for a switch that is missing or drained. Returns whether each has found one.
bool fill_gaps(const Graph& graph, std::vector<Coordinates>& places) {
    std::set<Coordinates> taken(places.begin(), places.end());
    for (std::size_t before = 0; before != taken.size();) {
        before = taken.size();
        for (const SwitchId id : graph.switch_ids()) {
            if (!places[id].empty()) continue;
            std::set<Coordinates> neighbours;
            for (const weft_link& link :
                 graph.links.subspan(graph.switches[id].first_link, graph.switches[id].link_count))
                if (!places[link.to].empty()) neighbours.insert(places[link.to]);
            places[id] = place_between({neighbours.begin(), neighbours.end()}, taken);
            taken.insert(places[id]);
        }
    }
    return std::ranges::none_of(places, &Coordinates::empty);
}

/// These are the coordinates that the operator has configured, and that the names of links speak of.
std::optional<Arrangement> grid_of_engine(const Graph& graph, const routing::Tables* tables) {
    if (!tables) return std::nullopt;
    Arrangement grid{"grid", {}};
    std::size_t axes = 0;
    for (const weft_switch& entry : graph.switches) {
        auto& place = grid.places.emplace_back();
        const auto found = tables->places.find(entry.guid);
        if (found == tables->places.end()) continue;
        for (const std::string_view word : split(found->second, ",")) {
            const auto number = parse_number(word, 10);
            if (!number || *number >= routing::kMostPlaces) return std::nullopt;
            place.push_back(*number);
        }
        if (place.size() < 2 || (axes != 0 && place.size() != axes)) return std::nullopt;
        axes = place.size();
    }
    if (!fill_gaps(graph, grid.places)) return std::nullopt;
    return grid;
}

std::optional<Arrangement> grid_of_cables(const Graph& graph) {
    try {
        const routing::Layout layout = routing::fold_into_rings(graph, routing::discover_layout(graph));
        Arrangement grid{"grid", {}};
        for (const routing::Place place : layout.places) {
            auto& coordinates = grid.places.emplace_back();
            for (const unsigned axis : layout.shape.dimensions())
                coordinates.push_back(layout.shape.coordinate(place, axis));
        }
        return grid;
    } catch (const Error&) {
        return std::nullopt;
    }
}

/// Counted from the leaves, so that a host on a spine does not pull that spine down.
Arrangement levels_of(const routing::Orientation& orientation) {
    const Graph& graph = orientation.graph();
    const auto below = orientation.hosts_below();
    std::vector<SwitchId> leaves;
    for (const SwitchId id : graph.switches_with_hosts())
        if (below[id] == graph.hosts()[id]) leaves.push_back(id);
    std::vector<std::uint32_t> levels = routing::distances_from(graph, leaves);
    std::uint32_t top = 0;
    for (const SwitchId id : graph.switch_ids())
        if (below[id] > 0) top = std::max(top, levels[id]);
    // A branch without hosts hangs from the top like any other.
    for (std::uint32_t& level : levels)
        if (level > top) level = 2 * top - std::min(level, 2 * top);
    return one_number_each("tree", levels);
}

Arrangement arrange(const Graph& graph, const routing::Tables* tables) {
    if (graph.host_count() == 0) return grid_of_cables(graph).value_or(Arrangement{"graph", {}});
    if (auto grid = grid_of_engine(graph, tables)) return *grid;
    const weft_options no_options{};
    const routing::TreeShape tree = routing::find_tree_shape(graph, routing::Options(no_options));
    const bool is_tree = tree.objection.empty();
    // Dragonfly+ would pass for a tree too. With only two groups, it is one.
    const auto groups = is_tree ? routing::find_tree_groups(graph) : routing::find_groups(graph);
    if (groups && groups->count() > 2) return one_number_each("groups", groups->of);
    if (is_tree) return levels_of(tree.orientation);
    return grid_of_cables(graph).value_or(Arrangement{"graph", {}});
}

}  // namespace

nlohmann::ordered_json shape_report(const Snapshot& snapshot, const Hardware* hardware) {
    const Fabric fabric = whole_fabric(snapshot.fabric(), hardware);
    // Every host counts, also one that has no LID yet.
    LidMap any_lid;
    for (const PortRef port : fabric.end_ports()) any_lid[fabric[port].guid] = {1, 1};
    const auto network = build_network(fabric, any_lid, 1);
    const Arrangement arrangement =
        network->switches.empty() ? Arrangement{"graph", {}} : arrange(Graph(network->view()), snapshot.tables().get());
    auto places = nlohmann::ordered_json::object();
    for (SwitchId id = 0; id < arrangement.places.size(); ++id)
        places[guid_text(network->switches[id].guid)] = arrangement.places[id];
    return {{"kind", arrangement.kind}, {"places", places}};
}

}  // namespace weft::web
