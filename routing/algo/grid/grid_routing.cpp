#include "routing/algo/grid/grid_routing.hpp"

#include <fmt/ranges.h>
#include <tbb/parallel_for.h>

#include <numeric>

#include "routing/algo/grid/grid_discovery.hpp"
#include "routing/algo/grid/grid_multicast.hpp"

namespace weft::routing {
namespace {

constexpr unsigned kSlBits = 4;
constexpr unsigned kPortNumbers = 256;
constexpr unsigned kVlsForBackTurns = 4;

void check_rings(const Grid& grid) {
    for (const unsigned dimension : grid.shape.dimensions()) {
        const std::vector<SwitchId> ends = grid.find_cut(dimension);
        if (!ends.empty())
            fail("a {} of the {} is cut in two: {} and {} are in different pieces",
                 grid.shape.axes()[dimension].wraps ? "ring" : "row", grid.shape.name(),
                 grid.graph.switches[ends[0]].name, grid.graph.switches[ends[1]].name);
    }
}

void require_vls(const Graph& graph, LinkId id, unsigned needed, std::string_view purpose) {
    const weft_link& link = graph.links[id];
    if (link.vls < needed)
        fail("too few VLs: {} needs {}, and {} port {} has {}", purpose, needed, graph.switches[link.from].name,
             link.port, link.vls);
}

void check_ring_vls(const Grid& grid, const Lanes& lanes) {
    for (const SwitchId id : grid.graph.switch_ids())
        for (const Direction direction : grid.shape.directions())
            if (lanes.rules[dimension_of(direction)].guard != RingGuard::none)
                for (const LinkId link : grid.links(id, direction)) require_vls(grid.graph, link, 2, "a ring");
}

/// Returns the multicast tree.
InTree check_detours(const Grid& grid, const Lanes& lanes) {
    const GridDependencies unicast(grid, lanes);
    const SwitchId on_loop = unicast.find_loop();
    if (on_loop == WEFT_NONE) return find_safe_multicast_tree(grid, unicast);
    for (const LinkId link : grid.graph.link_ids())
        require_vls(grid.graph, link, kVlsForBackTurns, "the way round a missing switch");
    fail("the ways round the missing switches of the {} would close a credit loop through {}", grid.shape.name(),
         grid.graph.switches[on_loop].name);
}

struct Target {
    std::uint16_t lid;
    std::uint8_t port;
    /// Chooses among parallel links.
    unsigned turn;
};

/// By port, its place in the round robin over parallel links. The ports that most switches use for cables to others
/// come last, so that those of hosts are numbered without gaps, whichever hosts and cables are there today.
std::vector<unsigned> rank_ports(const Graph& graph, const std::vector<unsigned>& port_order) {
    std::vector<std::size_t> cables(kPortNumbers);
    for (const weft_link& link : graph.links) ++cables[link.port];
    std::vector<unsigned> ports(kPortNumbers);
    std::iota(ports.begin(), ports.end(), 0);
    std::ranges::stable_sort(ports, {}, [&](unsigned port) {
        return std::pair(std::ranges::find(port_order, port), port == 0 || cables[port] * 2 > graph.switches.size());
    });
    std::vector<unsigned> ranks(kPortNumbers);
    for (unsigned rank = 0; rank < kPortNumbers; ++rank) ranks[ports[rank]] = rank;
    return ranks;
}

/// Parallel links go round robin by port and LID. The next switch of a row starts one link further, which matters
/// when the links do not divide the hosts.
std::vector<Target> list_targets(const Grid& grid, SwitchId id, const std::vector<unsigned>& port_ranks) {
    const auto coordinates = grid.coordinates(id);
    const unsigned first = std::accumulate(coordinates.begin(), coordinates.end(), 0U);
    std::vector<Target> targets;
    for (const weft_endpoint& endpoint : grid.graph.endpoints_on(id))
        for (unsigned offset = 0; offset < endpoint.lid_count; ++offset)
            targets.push_back({static_cast<std::uint16_t>(endpoint.lid + offset), endpoint.port,
                               first + port_ranks[endpoint.port] + offset});
    return targets;
}

/// By switch.
using Targets = std::vector<std::vector<Target>>;

void set_routes(const Grid& grid, const Lanes& lanes, const Targets& targets, SwitchId from, Result& result) {
    const auto lft = result.lft(from);
    for (const Target& target : targets[from]) lft[target.lid] = target.port;
    for (const SwitchId to : grid.graph.switch_ids()) {
        if (to == from) continue;
        const auto links = grid.links(from, next_step(grid, lanes, from, to));
        const unsigned count = links.size();
        for (const Target& target : targets[to]) lft[target.lid] = grid.graph.links[links[target.turn % count]].port;
    }
}

void set_path_sls(const Grid& grid, const Lanes& lanes, const Targets& targets, SwitchId from,
                  std::span<std::uint8_t> sls) {
    for (const SwitchId to : grid.graph.switch_ids()) {
        const unsigned sl = lanes.path_sl(grid, from, to);
        for (const Target& target : targets[to]) sls[target.lid] = sl;
    }
}

std::string describe(const Grid& grid, const GridSettings& settings) {
    std::string text = grid.shape.name() + settings.origin;
    if (grid.lacks_switches())
        text += fmt::format("; switches missing: {}", grid.shape.place_count() - grid.graph.switches.size());
    if (settings.lanes.uses(RingGuard::dateline)) text += "; applications must ask for their path's SL";
    return text;
}

bool is_cut(const Grid& grid) {
    return std::ranges::any_of(grid.shape.dimensions(), [&](unsigned one) { return !grid.find_cut(one).empty(); });
}

Lanes plain_lanes(const Shape& shape, unsigned longest_without_sl) {
    Lanes lanes;
    unsigned bits = 0;
    for (const Axis& axis : shape.axes()) {
        if (!axis.wraps || axis.radix == 3)
            lanes.rules.push_back({RingGuard::none});
        else if (axis.radix <= longest_without_sl)
            lanes.rules.push_back({RingGuard::straight_on});
        else
            lanes.rules.push_back({RingGuard::dateline, bits++});
    }
    if (bits > kSlBits) fail("the {} has {} datelines, and an SL has room for {}", shape.name(), bits, kSlBits);
    return lanes;
}

}  // namespace

/// A port's class is its dimension plus one.
void set_grid_maps(const Grid& grid, const Lanes& lanes, Result& result) {
    std::vector<std::uint8_t> classes(grid.graph.links.size());
    for (const SwitchId id : grid.graph.switch_ids())
        for (const Direction direction : grid.shape.directions())
            for (const LinkId link : grid.links(id, direction)) classes[link] = dimension_of(direction) + 1;
    const unsigned count = grid.shape.axes().size() + 1;
    const auto dimension = [](unsigned port_class) { return port_class == 0 ? WEFT_NONE : port_class - 1; };
    std::vector<weft_vl_map> maps(count * count);
    for (unsigned pair = 0; pair < maps.size(); ++pair)
        for (unsigned sl = 0; sl < WEFT_SLS; ++sl)
            maps[pair].vl[sl] = lanes.vl(dimension(pair / count), dimension(pair % count), sl);
    result.set_vl_maps(classes, maps, count);
}

void route_grid(const Grid& grid, const GridSettings& settings, Result& result) {
    const Lanes& lanes = settings.lanes;
    check_rings(grid);
    check_ring_vls(grid, lanes);
    const InTree tree = grid.lacks_switches() ? check_detours(grid, lanes) : grid_multicast_tree(grid);

    const std::vector<unsigned> port_ranks = rank_ports(grid.graph, settings.port_order);
    Targets targets;
    for (const SwitchId id : grid.graph.switch_ids()) targets.push_back(list_targets(grid, id, port_ranks));
    const bool has_datelines = lanes.uses(RingGuard::dateline);
    // The host is called from this thread alone. `check_detours` has already refused a grid with no way through.
    std::vector<std::span<std::uint8_t>> sl_rows;
    for (const SwitchId id : grid.graph.switch_ids()) {
        result.place_switch(id, fmt::format("{}", fmt::join(grid.coordinates(id), ",")));
        if (has_datelines) sl_rows.push_back(result.path_sls(id));
    }
    tbb::parallel_for(SwitchId{0}, static_cast<SwitchId>(targets.size()), [&](SwitchId id) {
        set_routes(grid, lanes, targets, id, result);
        if (has_datelines) set_path_sls(grid, lanes, targets, id, sl_rows[id]);
    });
    if (has_datelines || lanes.uses(RingGuard::straight_on) || lanes.marks_back_turns || lanes.has_two_levels)
        set_grid_maps(grid, lanes, result);
    result.set_multicast_tree(tree);
    result.explain(describe(grid, settings));
}

void route_grid_plainly(const Graph& graph, const Layout& layout, unsigned longest_without_sl, Result& result) {
    // A row of 2 is cut by a single fault, and a ring of 4 is not. Those rings take no SL bit, so no SL changes.
    const Grid grid(graph, is_cut(Grid(graph, layout)) ? fold_into_rings(graph, layout) : layout);
    Lanes lanes = plain_lanes(grid.shape, longest_without_sl);
    lanes.marks_back_turns = grid.lacks_switches();
    route_grid(grid, {lanes, {}, " in dimension order"}, result);
}

Lanes lanes_on_sl0(const Shape& shape) {
    // A ring of 4 is cabled like two rows of 2, so a whole fabric with none longer needs no maps.
    if (std::ranges::none_of(shape.axes(), [](const Axis& axis) { return axis.wraps && axis.radix > 4; }))
        return {std::vector<Lanes::Rule>(shape.axes().size())};
    Lanes lanes = plain_lanes(shape, kMostPlaces);
    lanes.marks_back_turns = true;
    return lanes;
}

void route_grid_on_sl0(const Graph& graph, const Layout& layout, Result& result) {
    const Lanes lanes = lanes_on_sl0(layout.shape);
    if (!lanes.uses(RingGuard::straight_on)) return route_grid_plainly(graph, layout, kMostPlaces, result);
    route_grid(Grid(graph, layout), {lanes, {}, " in dimension order"}, result);
}

}  // namespace weft::routing
