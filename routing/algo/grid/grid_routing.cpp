#include "routing/algo/grid/grid_routing.hpp"

#include <fmt/ranges.h>
#include <tbb/parallel_for.h>

#include <numeric>

#include "routing/algo/grid/grid_discovery.hpp"
#include "routing/algo/grid/grid_multicast.hpp"

namespace weft::routing {
namespace {

constexpr unsigned kSlBits = 4;
constexpr unsigned kLongestRingWithoutSl = 6;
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

/// Parallel links go round robin by host and LID. The next switch of a row goes on where this one stops, which matters
/// when the links do not divide the hosts.
std::vector<Target> list_targets(const Grid& grid, SwitchId id, const std::vector<unsigned>& port_order) {
    const auto attached = grid.graph.endpoints_on(id);
    std::vector<weft_endpoint> endpoints(attached.begin(), attached.end());
    std::ranges::stable_sort(endpoints, {}, [&](const weft_endpoint& endpoint) {
        return std::pair(!is_host(endpoint), std::ranges::find(port_order, endpoint.port) - port_order.begin());
    });
    const auto coordinates = grid.coordinates(id);
    unsigned turn = std::accumulate(coordinates.begin(), coordinates.end(), 0U) * grid.graph.hosts()[id];
    std::vector<Target> targets;
    for (const weft_endpoint& endpoint : endpoints) {
        for (unsigned offset = 0; offset < endpoint.lid_count; ++offset)
            targets.push_back({static_cast<std::uint16_t>(endpoint.lid + offset), endpoint.port, turn + offset});
        ++turn;
    }
    return targets;
}

/// By switch.
using Targets = std::vector<std::vector<Target>>;

void set_routes(const Grid& grid, const Targets& targets, SwitchId from, Result& result) {
    const auto lft = result.lft(from);
    for (const Target& target : targets[from]) lft[target.lid] = target.port;
    for (const SwitchId to : grid.graph.switch_ids()) {
        if (to == from) continue;
        const auto links = grid.links(from, next_step(grid, from, to));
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

/// A port's class is its dimension plus one.
void set_vl_maps(const Grid& grid, const Lanes& lanes, Result& result) {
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

Lanes plain_lanes(const Grid& grid, unsigned longest_without_sl) {
    Lanes lanes{.rules = {}, .marks_back_turns = grid.lacks_switches()};
    unsigned bits = 0;
    for (const Axis& axis : grid.shape.axes()) {
        if (!axis.wraps || axis.radix == 3)
            lanes.rules.push_back({RingGuard::none});
        else if (axis.radix <= longest_without_sl)
            lanes.rules.push_back({RingGuard::straight_on});
        else
            lanes.rules.push_back({RingGuard::dateline, bits++});
    }
    if (bits > kSlBits) fail("the {} has {} datelines, and an SL has room for {}", grid.shape.name(), bits, kSlBits);
    return lanes;
}

}  // namespace

void route_grid(const Grid& grid, const GridSettings& settings, Result& result) {
    const Lanes& lanes = settings.lanes;
    check_rings(grid);
    check_ring_vls(grid, lanes);
    const InTree tree = grid.lacks_switches() ? check_detours(grid, lanes) : grid_multicast_tree(grid);

    Targets targets;
    for (const SwitchId id : grid.graph.switch_ids()) targets.push_back(list_targets(grid, id, settings.port_order));
    const bool has_datelines = lanes.uses(RingGuard::dateline);
    // The host is called from this thread alone. `check_detours` has already refused a grid with no way through.
    std::vector<std::span<std::uint8_t>> sl_rows;
    for (const SwitchId id : grid.graph.switch_ids()) {
        result.place_switch(id, fmt::format("{}", fmt::join(grid.coordinates(id), ",")));
        if (has_datelines) sl_rows.push_back(result.path_sls(id));
    }
    tbb::parallel_for(SwitchId{0}, static_cast<SwitchId>(targets.size()), [&](SwitchId id) {
        set_routes(grid, targets, id, result);
        if (has_datelines) set_path_sls(grid, lanes, targets, id, sl_rows[id]);
    });
    if (has_datelines || lanes.uses(RingGuard::straight_on) || lanes.marks_back_turns || lanes.has_two_levels)
        set_vl_maps(grid, lanes, result);
    result.set_multicast_tree(tree);
    result.explain(describe(grid, settings));
}

void route_grid_plainly(const Graph& graph, const Layout& layout, unsigned longest_without_sl, Result& result) {
    // A row of 2 is cut by a single fault, and a ring of 4 is not. Those rings take no SL bit, so no SL changes.
    const Grid grid(graph, is_cut(Grid(graph, layout)) ? fold_into_rings(graph, layout) : layout);
    route_grid(grid, {plain_lanes(grid, longest_without_sl), {}, " in dimension order"}, result);
}

void route_grid_on_sl0(const Graph& graph, Result& result) {
    const Layout layout = discover_layout(graph);
    for (const Axis& axis : layout.shape.axes())
        if (axis.wraps && axis.radix > kLongestRingWithoutSl)
            fail("the {} has rings of more than {} switches, which need path SLs", layout.shape.name(),
                 kLongestRingWithoutSl);
    route_grid_plainly(graph, layout, kLongestRingWithoutSl, result);
}

}  // namespace weft::routing
