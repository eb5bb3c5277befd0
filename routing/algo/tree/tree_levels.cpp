#include "routing/algo/tree/tree_levels.hpp"

#include <algorithm>
#include <map>
#include <numeric>
#include <set>

#include "routing/graph/distances.hpp"

namespace weft::routing {
namespace {

constexpr std::uint32_t kMostUplinks = 254;

std::vector<SwitchId> farthest_from(const Graph& graph, SwitchId source) {
    const std::vector<std::uint32_t> distance = distances_from(graph, source);
    const std::uint32_t most = std::ranges::max(distance);
    std::vector<SwitchId> found;
    for (const SwitchId id : graph.switch_ids())
        if (distance[id] == most) found.push_back(id);
    return found;
}

/// The first cable to each parent, then the second to each, and so on. Returns how many parents there are.
std::uint32_t interleave_trunks(const Graph& graph, std::vector<LinkId>& links) {
    std::ranges::sort(links, {}, [&](LinkId link) { return std::pair{graph.to(link), link}; });
    std::vector<std::pair<std::uint32_t, LinkId>> numbered;
    std::uint32_t parents = 0;
    for (const LinkId link : links) {
        const bool is_parallel = !numbered.empty() && graph.to(numbered.back().second) == graph.to(link);
        numbered.emplace_back(is_parallel ? numbered.back().first + 1 : 0, link);
        parents += !is_parallel;
    }
    std::ranges::stable_sort(numbered, {}, &std::pair<std::uint32_t, LinkId>::first);
    std::ranges::transform(numbered, links.begin(), &std::pair<std::uint32_t, LinkId>::second);
    return parents;
}

}  // namespace

/// Disjoint sets of switches, each named by its first.
class TreeLevels::Components {
public:
    explicit Components(std::size_t switches) : next_(switches) { std::iota(next_.begin(), next_.end(), 0); }

    SwitchId of(SwitchId id) {
        for (; next_[id] != id; id = next_[id]) next_[id] = next_[next_[id]];
        return id;
    }
    void join(SwitchId first, SwitchId second) {
        const SwitchId a = of(first);
        const SwitchId b = of(second);
        next_[std::max(a, b)] = std::min(a, b);
    }

private:
    std::vector<SwitchId> next_;
};

std::optional<TreeLevels> TreeLevels::above(const Graph& graph, std::span<const SwitchId> leaves) {
    TreeLevels tree(graph);
    tree.level_of_ = distances_from(graph, leaves);
    for (const weft_link& link : graph.links)
        if (tree.level_of(link.from) == tree.level_of(link.to)) return std::nullopt;
    tree.levels_.resize(std::ranges::max(tree.level_of_) + 1);
    for (const SwitchId id : graph.switch_ids()) tree.levels_[tree.level_of(id)].switches.push_back(id);
    tree.uplinks_.resize(graph.switches.size());
    tree.places_.resize(graph.switches.size());
    Components planes(graph.switches.size());
    for (std::uint32_t above = tree.levels_.size() - 1; above > 0; --above)
        if (!tree.number_uplinks(above - 1, planes)) return std::nullopt;
    return tree;
}

std::vector<LinkId> TreeLevels::links_to_level(SwitchId id, std::uint32_t level) const {
    std::vector<LinkId> links;
    for (const LinkId link : graph_->links_from(id))
        if (level_of(graph_->to(link)) == level) links.push_back(link);
    return links;
}

/// `planes` are those of the level above, and become those of this one.
bool TreeLevels::number_uplinks(std::uint32_t level, Components& planes) {
    Level& here = levels_[level];
    Components upper = planes;
    for (const SwitchId id : here.switches) {
        uplinks_[id] = links_to_level(id, level + 1);
        here.parents = std::max(here.parents, interleave_trunks(*graph_, uplinks_[id]));
        for (const LinkId link : uplinks_[id]) planes.join(id, graph_->to(link));
    }
    std::set<SwitchId> upper_planes;
    for (const SwitchId id : levels_[level + 1].switches) upper_planes.insert(upper.of(id));
    std::vector<std::uint32_t> digit_of(places_.size());
    std::map<SwitchId, std::uint32_t> digits_in;
    std::uint32_t digits = 0;
    for (const SwitchId plane : upper_planes) {
        digit_of[plane] = digits_in[planes.of(plane)]++;
        digits = std::max(digits, digit_of[plane] + 1);
    }
    std::map<SwitchId, std::uint32_t> switches_in;
    for (const SwitchId id : here.switches) {
        places_[id] = switches_in[planes.of(id)]++;
        std::vector<LinkId> numbered(digits, WEFT_NONE);
        for (const LinkId link : uplinks_[id]) {
            std::size_t digit = digit_of[upper.of(graph_->to(link))];
            while (digit < numbered.size() && numbered[digit] != WEFT_NONE) digit += digits;
            if (digit >= numbered.size()) numbered.resize(numbered.size() + digits, WEFT_NONE);
            numbered[digit] = link;
        }
        if (numbered.size() > kMostUplinks) return false;
        here.uplinks = std::max<std::uint32_t>(here.uplinks, numbered.size());
        uplinks_[id] = std::move(numbered);
    }
    for (const SwitchId id : here.switches) uplinks_[id].resize(here.uplinks, WEFT_NONE);
    return true;
}

double TreeLevels::damage() const {
    std::size_t all = 0;
    std::size_t sound = 0;
    for (const Level& level : levels_) {
        std::map<std::uint32_t, std::size_t> by_rate;
        for (const SwitchId id : level.switches)
            for (const LinkId link : uplinks_[id])
                if (link != WEFT_NONE) ++by_rate[graph_->links[link].mbps];
        all += level.switches.size() * level.uplinks;
        if (!by_rate.empty()) sound += by_rate.rbegin()->second;
    }
    return sound == all ? 0 : static_cast<double>(all - sound) / static_cast<double>(all);
}

std::vector<std::uint32_t> TreeLevels::subtree_sizes() const {
    std::vector<std::uint32_t> sizes{1};
    Components subtrees(places_.size());
    for (std::uint32_t level = 1; level < levels_.size(); ++level) {
        const std::vector<SwitchId>& switches = levels_[level].switches;
        Components lower = subtrees;
        std::set<std::pair<std::size_t, std::size_t>> links_and_children;
        for (const SwitchId id : switches) {
            const std::vector<LinkId> links = links_to_level(id, level - 1);
            std::set<SwitchId> children;
            for (const LinkId link : links) {
                children.insert(lower.of(graph_->to(link)));
                subtrees.join(id, graph_->to(link));
            }
            links_and_children.emplace(links.size(), children.size());
        }
        std::set<SwitchId> separate;
        for (const SwitchId id : switches) separate.insert(subtrees.of(id));
        sizes.push_back(sizes.back() * links_and_children.begin()->second);
        if (links_and_children.size() > 1 || separate.size() * sizes.back() != levels_[0].switches.size()) return {};
    }
    return sizes;
}

float TreeLevels::least_worst_load() const {
    float least = 0;
    Components subtrees(places_.size());
    std::map<SwitchId, std::uint64_t> lower_hosts;
    for (const Level& level : levels_) {
        std::map<SwitchId, std::uint64_t> hosts;
        std::map<SwitchId, float> capacity;
        for (const auto& [subtree, count] : lower_hosts) hosts[subtrees.of(subtree)] += count;
        for (const SwitchId id : level.switches) {
            hosts[subtrees.of(id)] += graph_->hosts()[id];
            for (const LinkId link : uplinks_[id])
                if (link != WEFT_NONE) capacity[subtrees.of(id)] += 1 / graph_->slowness(link);
        }
        for (const auto& [subtree, links] : capacity) {
            const std::uint64_t pairs = hosts[subtree] * (graph_->host_count() - hosts[subtree]);
            least = std::max(least, static_cast<float>(pairs) / links);
        }
        for (const SwitchId id : level.switches)
            for (const LinkId link : uplinks_[id])
                if (link != WEFT_NONE) subtrees.join(id, graph_->to(link));
        lower_hosts = std::move(hosts);
    }
    return least;
}

std::optional<TreeLevels> find_full_tree(const Graph& graph) {
    if (graph.host_count() == 0 || graph.links.empty()) return std::nullopt;
    // Farthest from a leaf are the leaves that it reaches only over a root, and farthest from one of those the rest.
    std::vector<SwitchId> leaves = farthest_from(graph, graph.switches_with_hosts().front());
    const std::vector<SwitchId> rest = farthest_from(graph, leaves.front());
    leaves.insert(leaves.end(), rest.begin(), rest.end());
    std::optional<TreeLevels> tree = TreeLevels::above(graph, leaves);
    const auto is_leaf = [&](SwitchId id) { return tree->level_of(id) == 0; };
    if (!tree || !std::ranges::all_of(graph.switches_with_hosts(), is_leaf)) return std::nullopt;
    if (tree->damage() > 0 || tree->subtree_sizes().empty()) return std::nullopt;
    return tree;
}

}  // namespace weft::routing
