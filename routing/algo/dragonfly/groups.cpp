#include "routing/algo/dragonfly/groups.hpp"

#include <algorithm>
#include <iterator>
#include <map>
#include <set>

namespace weft::routing {
namespace {

using Switches = std::vector<SwitchId>;

/// A dragonfly may lack the cables between one pair in this many: of groups, or of the switches of a mesh. Dragonfly+
/// has to be more complete, since it can be routed as a tree too.
constexpr std::size_t kPairsPerGap = 3;
constexpr std::size_t kTreePairsPerGap = 5;
constexpr std::size_t kSmallestMesh = 3;

Switches common_neighbours(const Neighbours& neighbours, SwitchId a, SwitchId b) {
    Switches common;
    std::ranges::set_intersection(neighbours[a], neighbours[b], std::back_inserter(common));
    return common;
}

class Partition {
public:
    explicit Partition(const Neighbours& neighbours) : neighbours_(neighbours) {
        groups_.of.assign(neighbours.size(), WEFT_NONE);
    }

    bool is_free(SwitchId id) const { return groups_.of[id] == WEFT_NONE; }
    const Switches& newest() const { return groups_.members.back(); }
    void start_group(SwitchId id) {
        groups_.members.emplace_back();
        add(id);
    }
    /// To the newest group.
    void add(SwitchId id) { join(id, groups_.count() - 1); }
    std::size_t neighbours_in_newest(SwitchId id) const {
        return std::ranges::count(neighbours_[id], groups_.count() - 1,
                                  [&](SwitchId peer) { return groups_.of[peer]; });
    }

    /// Nothing unless the groups make a dragonfly.
    std::optional<DragonflyGroups> finish(bool are_trees) && {
        if (groups_.count() < 2) return std::nullopt;
        for (SwitchId id = 0; id < neighbours_.size(); ++id)
            if (is_free(id) && !join_neighbours(id, are_trees)) return std::nullopt;
        const std::size_t pairs = groups_.count() * (groups_.count() - 1);
        if ((pairs - link_groups()) * (are_trees ? kTreePairsPerGap : kPairsPerGap) > pairs) return std::nullopt;
        groups_.are_trees = are_trees;
        return std::move(groups_);
    }

private:
    void join(SwitchId id, GroupId group) {
        groups_.of[id] = group;
        groups_.members[group].push_back(id);
    }

    /// For a leaf without hosts, or a switch that has lost cables within its group.
    bool join_neighbours(SwitchId id, bool needs_majority) {
        std::map<GroupId, std::size_t> votes;
        for (const SwitchId peer : neighbours_[id])
            if (!is_free(peer)) ++votes[groups_.of[peer]];
        if (votes.empty()) return false;
        const auto [group, count] = *std::ranges::max_element(votes, {}, [&](const auto& vote) {
            return std::pair{vote.second, WEFT_NONE - groups_.members[vote.first].size()};
        });
        if (needs_majority && count * 2 <= neighbours_[id].size()) return false;
        join(id, group);
        return true;
    }

    /// Returns how many ordered pairs of groups have a cable.
    std::size_t link_groups() {
        std::size_t linked = 0;
        for (GroupId group = 0; group < groups_.count(); ++group) {
            std::set<GroupId> others;
            for (const SwitchId id : groups_.members[group])
                for (const SwitchId peer : neighbours_[id]) others.insert(groups_.of[peer]);
            others.erase(group);
            groups_.neighbours.emplace_back(others.begin(), others.end());
            linked += others.size();
        }
        return linked;
    }

    const Neighbours& neighbours_;
    DragonflyGroups groups_;
};

struct Cable {
    SwitchId a, b;
    /// One within a full group lies in a triangle with each other member.
    std::size_t triangles;
};

/// Those in the most triangles come first.
std::vector<Cable> cables_in_triangles(const Neighbours& neighbours) {
    std::vector<Cable> cables;
    for (SwitchId a = 0; a < neighbours.size(); ++a)
        for (const SwitchId b : neighbours[a])
            if (a < b) cables.push_back({a, b, common_neighbours(neighbours, a, b).size()});
    std::erase_if(cables, [](const Cable& cable) { return cable.triangles == 0; });
    std::ranges::stable_sort(cables, std::greater(), &Cable::triangles);
    return cables;
}

/// Grows a group around each of `seeds` in turn whose ends are still free.
std::optional<DragonflyGroups> grow_meshes(const Neighbours& neighbours, std::span<const Cable> seeds) {
    Partition partition(neighbours);
    for (const Cable& seed : seeds) {
        Switches common = common_neighbours(neighbours, seed.a, seed.b);
        std::erase_if(common, [&](SwitchId id) { return !partition.is_free(id); });
        if (!partition.is_free(seed.a) || !partition.is_free(seed.b) || common.empty()) continue;
        partition.start_group(seed.a);
        partition.add(seed.b);
        for (const Switches& candidates : {common, neighbours[seed.a], neighbours[seed.b]})
            for (const SwitchId id : candidates)
                if (partition.is_free(id) && partition.neighbours_in_newest(id) * 2 > partition.newest().size())
                    partition.add(id);
    }
    return std::move(partition).finish(false);
}

/// Whether the groups are alike, but for failed switches.
bool are_even(const DragonflyGroups& groups) {
    const auto [smallest, largest] = std::ranges::minmax_element(groups.members, {}, &Switches::size);
    return smallest->size() >= kSmallestMesh && smallest->size() * 3 > largest->size() * 2;
}

bool are_meshes(const Neighbours& neighbours, const DragonflyGroups& groups) {
    std::size_t pairs = 0;
    std::size_t linked = 0;
    for (SwitchId id = 0; id < neighbours.size(); ++id) {
        pairs += groups.members[groups.of[id]].size() - 1;
        linked += std::ranges::count(neighbours[id], groups.of[id], [&](SwitchId peer) { return groups.of[peer]; });
    }
    return (pairs - linked) * kPairsPerGap <= pairs;
}

}  // namespace

std::optional<DragonflyGroups> find_tree_groups(const Graph& graph) {
    const Neighbours neighbours = find_neighbours(graph);
    // A spine may have a few hosts too.
    std::vector<bool> is_leaf(graph.switches.size());
    for (const SwitchId id : graph.switches_with_hosts())
        is_leaf[id] =
            std::ranges::all_of(neighbours[id], [&](SwitchId peer) { return graph.hosts()[peer] < graph.hosts()[id]; });
    Partition partition(neighbours);
    for (const SwitchId leaf : graph.switches_with_hosts()) {
        if (!is_leaf[leaf] || !partition.is_free(leaf)) continue;
        partition.start_group(leaf);
        for (std::size_t next = 0; next < partition.newest().size(); ++next) {
            const SwitchId id = partition.newest()[next];
            for (const SwitchId peer : neighbours[id])
                if (partition.is_free(peer) && (is_leaf[id] || is_leaf[peer])) partition.add(peer);
        }
    }
    return std::move(partition).finish(true);
}

std::optional<DragonflyGroups> find_meshed_groups(const Graph& graph) {
    const Neighbours neighbours = find_neighbours(graph);
    const std::vector<Cable> cables = cables_in_triangles(neighbours);
    // Global cables can form meshes too, even larger ones than the groups. Then the seeds must start further down.
    for (std::size_t first = 0; first < cables.size(); ++first) {
        if (first > 0 && cables[first].triangles == cables[first - 1].triangles) continue;
        auto groups = grow_meshes(neighbours, std::span(cables).subspan(first));
        if (groups && are_even(*groups) && are_meshes(neighbours, *groups)) return groups;
    }
    return std::nullopt;
}

std::optional<DragonflyGroups> find_groups(const Graph& graph) {
    // The other way round, a plane of spines with a leaf for each would pass for a mesh.
    auto groups = find_tree_groups(graph);
    return groups ? groups : find_meshed_groups(graph);
}

bool is_whole(const Graph& graph, const DragonflyGroups& groups) {
    std::map<std::pair<GroupId, GroupId>, std::size_t> links;
    for (const weft_link& link : graph.links) ++links[{groups.of[link.from], groups.of[link.to]}];
    if (links.size() < groups.count() * groups.count()) return false;
    return std::ranges::all_of(links, [&](const auto& entry) {
        const auto [from, to] = entry.first;
        if (from != to) return entry.second == links.at({0, 1});
        const std::size_t size = groups.members[from].size();
        return entry.second == links.at({0, 0}) && (groups.are_trees || entry.second % (size * (size - 1)) == 0);
    });
}

}  // namespace weft::routing
