#include "routing/sdk/orientation.hpp"

#include <boost/dynamic_bitset.hpp>
#include <boost/range/adaptor/reversed.hpp>

#include <algorithm>
#include <map>
#include <utility>

#include "routing/graph/distances.hpp"

namespace weft::routing {
namespace {

/// One bit for each of `Graph::switches_with_hosts`.
using HostSwitches = boost::dynamic_bitset<>;

std::vector<HostSwitches> host_switches_below(const Orientation& orientation) {
    const Graph& graph = orientation.graph();
    const auto& with_hosts = graph.switches_with_hosts();
    std::vector<HostSwitches> below(graph.switches.size(), HostSwitches(with_hosts.size()));
    for (std::size_t bit = 0; bit < with_hosts.size(); ++bit) below[with_hosts[bit]].set(bit);
    for (const SwitchId id : boost::adaptors::reverse(orientation.top_down()))
        for (const Hop child : orientation.down(id)) below[id] |= below[child.to];
    return below;
}

std::uint32_t count_hosts(const Graph& graph, const HostSwitches& set) {
    std::uint32_t hosts = 0;
    for (auto bit = set.find_first(); bit != HostSwitches::npos; bit = set.find_next(bit))
        hosts += graph.hosts()[graph.switches_with_hosts()[bit]];
    return hosts;
}

bool leads_elsewhere(const Graph& graph, SwitchId id, SwitchId neighbour) {
    const Ids links = graph.links_from(id);
    return std::any_of(links.begin(), links.end(), [&](LinkId link) { return graph.links[link].to != neighbour; });
}

template <typename Key>
Orientation orient_by(const Graph& graph, Key key) {
    const Ids all = graph.switch_ids();
    std::vector<SwitchId> top_down(all.begin(), all.end());
    std::ranges::sort(top_down, {}, [&](SwitchId id) { return std::pair{key(id), id}; });
    return {graph, std::move(top_down)};
}

}  // namespace

Orientation::Orientation(const Graph& graph, std::vector<SwitchId> top_down)
    : graph_(&graph), top_down_(std::move(top_down)), ups_(top_down_.size()), downs_(top_down_.size()) {
    std::vector<bool> is_higher(top_down_.size());
    for (const SwitchId id : top_down_) {
        for (const LinkId link : graph.links_from(id)) {
            const SwitchId to = graph.links[link].to;
            (is_higher[to] ? ups_ : downs_)[id].push_back({link, to});
        }
        is_higher[id] = true;
    }
    std::map<std::vector<SwitchId>, SwitchId> by_parents;
    for (const SwitchId id : graph.switch_ids()) {
        std::vector<SwitchId> parents(ups_[id].size());
        std::ranges::transform(ups_[id], parents.begin(), &Hop::to);
        twins_.push_back(by_parents.emplace(std::move(parents), id).first->second);
    }
}

std::vector<SwitchId> Orientation::roots() const {
    std::vector<SwitchId> found;
    for (const SwitchId id : graph_->switch_ids())
        if (ups_[id].empty()) found.push_back(id);
    return found;
}

std::vector<SwitchId> Orientation::at_or_above(SwitchId id) const {
    std::vector<SwitchId> queue{id};
    std::vector<std::uint8_t> seen(top_down_.size());
    for (std::size_t next = 0; next < queue.size(); ++next)
        for (const Hop parent : up(queue[next])) {
            if (seen[parent.to]) continue;
            seen[parent.to] = true;
            queue.push_back(parent.to);
        }
    return queue;
}

std::vector<std::uint32_t> Orientation::hosts_below() const {
    std::vector<std::uint32_t> counts;
    for (const HostSwitches& set : host_switches_below(*this)) counts.push_back(count_hosts(*graph_, set));
    return counts;
}

std::uint64_t Orientation::host_pairs_without_path() const {
    std::vector<HostSwitches> reached = host_switches_below(*this);
    for (const SwitchId id : top_down_)
        for (const Hop parent : up(id)) reached[id] |= reached[parent.to];
    std::uint64_t pairs = 0;
    for (const SwitchId id : graph_->switches_with_hosts())
        pairs += std::uint64_t{graph_->hosts()[id]} * count_hosts(*graph_, ~reached[id]);
    return pairs;
}

Orientation orient_by_rank(const Graph& graph, const std::vector<std::uint32_t>& rank) {
    return orient_by(graph, [&](SwitchId id) { return rank[id]; });
}

Orientation orient_from_roots(const Graph& graph, std::span<const SwitchId> roots) {
    return orient_by_rank(graph, distances_from(graph, roots));
}

Orientation orient_by_height(const Graph& graph) {
    const auto height = distances_from(graph, graph.switches_with_hosts());
    return orient_by(graph, [&](SwitchId id) { return WEFT_NONE - height[id]; });
}

Orientation orient_by_closeness(const Graph& graph) {
    auto eccentricity = eccentricities_from(graph, graph.switches_with_hosts());
    const auto height = distances_from(graph, graph.switches_with_hosts());
    const auto key = [&](SwitchId id) { return std::pair{eccentricity[id].total, WEFT_NONE - height[id]}; };
    const Orientation draft = orient_by(graph, key);
    // A spine with few cables is less central than its leaves, and would be of no use below them.
    const auto below = draft.hosts_below();
    for (const SwitchId leaf : graph.switches_with_hosts()) {
        if (below[leaf] > graph.hosts()[leaf]) continue;
        for (const Hop child : draft.down(leaf))
            if (leads_elsewhere(graph, child.to, leaf))
                eccentricity[child.to].total = std::min(eccentricity[child.to].total, eccentricity[leaf].total);
    }
    return orient_by(graph, key);
}

}  // namespace weft::routing
