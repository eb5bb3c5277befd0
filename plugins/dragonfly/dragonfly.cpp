#include "plugins/dragonfly/dragonfly.hpp"

#include <set>

#include "plugins/dragonfly/lanes.hpp"
#include "plugins/nue/nue.hpp"
#include "routing/algo/layered/detours.hpp"
#include "routing/bound/load_bound.hpp"
#include "routing/graph/distances.hpp"
#include "routing/sdk/balancer.hpp"

namespace weft::routing {
namespace {

constexpr std::size_t kMostMulticastRoots = 32;

/// Builds the candidates towards one switch, a group at a time.
class HopFinder {
public:
    HopFinder(const Graph& graph, const DragonflyGroups& groups, SwitchId target)
        : graph_(graph), groups_(groups), hops_(graph, target), done_(groups.count()) {}

    NextHops find() && {
        const GroupId home = groups_.of[hops_.target()];
        fill_group(home);
        for (const GroupId group : groups_.neighbours[home]) enter(group, [&](GroupId next) { return next == home; });
        // Detours cross only groups that need none themselves, if possible, so that they do not chain into a cycle.
        enter_rest([&](GroupId next) { return groups_.neighbours[next].size() + 1 == groups_.count(); });
        while (!hops_.is_complete()) enter_rest([](GroupId) { return true; });
        return std::move(hops_);
    }

private:
    using GroupFilter = std::function<bool(GroupId)>;

    template <typename Predicate>
    const std::vector<Hop>& hops_from(SwitchId id, const Predicate& leads_to) {
        scratch_.clear();
        for (const LinkId link : graph_.links_from(id))
            if (leads_to(groups_.of[graph_.links[link].to])) scratch_.push_back({link, graph_.links[link].to});
        return scratch_;
    }

    void enter_rest(const GroupFilter& may_cross) {
        const std::vector<bool> reached = done_;
        for (GroupId group = 0; group < groups_.count(); ++group)
            if (!reached[group]) enter(group, [&](GroupId next) { return reached[next] && may_cross(next); });
    }

    /// A switch with a cable to one of the `next` groups takes it, and the rest of `group` goes to such a switch.
    void enter(GroupId group, const GroupFilter& next) {
        for (const SwitchId id : groups_.members[group]) hops_.add_nearest(id, hops_from(id, next));
        fill_group(group);
    }

    /// Breadth first from the members that have a way.
    void fill_group(GroupId group) {
        std::set<std::pair<std::uint32_t, SwitchId>> nearest;
        for (const SwitchId id : groups_.members[group])
            if (hops_.reaches(id)) nearest.emplace(hops_.distance(id), id);
        done_[group] = !nearest.empty();
        while (!nearest.empty()) {
            for (const LinkId link : graph_.links_from(nearest.extract(nearest.begin()).value().second)) {
                const SwitchId id = graph_.links[link].to;
                if (groups_.of[id] != group || hops_.reaches(id)) continue;
                hops_.add_nearest(id, hops_from(id, [&](GroupId next) { return next == group; }));
                nearest.emplace(hops_.distance(id), id);
            }
        }
    }

    const Graph& graph_;
    const DragonflyGroups& groups_;
    NextHops hops_;
    std::vector<bool> done_;
    std::vector<Hop> scratch_;
};

/// The routes to a central switch, the first whose turns are safe together with unicast. Nothing if there is
/// none, or unicast itself is not safe.
std::optional<InTree> find_safe_multicast_tree(const Graph& graph, const NextHopRule& rule, LaneTurns unicast) {
    for (const SwitchId target : graph.switches_with_hosts()) unicast.add_paths_from_hosts(rule(target));
    if (unicast.has_cycle()) return std::nullopt;
    const auto eccentricity = eccentricities_from(graph, graph.switches_with_hosts());
    const Ids all = graph.switch_ids();
    std::vector<SwitchId> roots(all.begin(), all.end());
    std::ranges::stable_sort(roots, {}, [&](SwitchId id) { return eccentricity[id]; });
    roots.resize(std::min(roots.size(), kMostMulticastRoots));
    InTree tree(graph.switches.size());
    for (const SwitchId root : roots) {
        choose_any(rule(root), 0, tree);
        LaneTurns both = unicast;
        both.add_broadcast(tree);
        if (!both.has_cycle()) return tree;
    }
    return std::nullopt;
}

std::string name_of(const DragonflyGroups& groups) {
    return fmt::format("{} of {} groups", groups.are_trees ? "Dragonfly+" : "Dragonfly", groups.count());
}

}  // namespace

std::string lack_of_vls(const Graph& graph, const DragonflyGroups& groups) {
    for (const weft_link& link : graph.links)
        if (!groups.are_trees && !groups.is_global(link) && link.vls < 2)
            return fmt::format("minimal routes need two VLs, and {} port {} has one", graph.switches[link.from].name,
                               link.port);
    return {};
}

bool route_dragonfly(const Graph& graph, const DragonflyGroups& groups, const Options& options, Result& result) {
    const NextHopRule rule = [&](SwitchId target) { return HopFinder(graph, groups, target).find(); };
    const TurnGraph turns(graph);
    // Dragonfly+ needs further lanes only for detours.
    auto multicast = groups.are_trees ? find_safe_multicast_tree(graph, rule, {turns, groups, false}) : std::nullopt;
    const bool has_maps = !multicast;
    if (has_maps) multicast = find_safe_multicast_tree(graph, rule, {turns, groups, true});
    if (!multicast) return false;

    route_balanced(graph, options, rule, result);
    if (has_maps) set_lanes(graph, groups, result);
    result.set_multicast_tree(*multicast);
    result.explain(fmt::format("{}, {}", name_of(groups), has_maps ? "with VLs by turn" : "on 1 VL"));
    return true;
}

void route_damaged_dragonfly(const Graph& graph, const DragonflyGroups& groups, Result& result) {
    const TurnLanes lanes = turn_lanes(graph, groups);
    const InTree multicast = route_nue(graph, lanes, result);
    detour_round_busy_links(graph, lanes, multicast, static_cast<float>(least_worst_load(graph)), result);
    set_lanes(graph, groups, result);
    result.explain(fmt::format("{} with detours round missing cables", name_of(groups)));
}

}  // namespace weft::routing
