#include "routing/repair/multicast_tree.hpp"

#include <algorithm>

#include "routing/graph/distances.hpp"

namespace weft::repair {
namespace {

using routing::Graph;
using routing::LinkId;
using routing::SwitchId;

constexpr std::size_t kRootsToTry = 16;

/// Breadth first, but a switch brings along all that hangs from it in `remains`.
Parents grow(const Graph& graph, SwitchId root, const Parents& remains) {
    Parents parents(graph.switches.size(), WEFT_NONE);
    std::vector<SwitchId> joined{root};
    const auto join = [&](const weft_link& link) {
        if (link.to == root || parents[link.to] != WEFT_NONE) return;
        parents[link.to] = link.reverse;
        joined.push_back(link.to);
    };
    std::size_t followed = 0;
    const auto follow_remains = [&] {
        while (followed < joined.size())
            for (const LinkId link : graph.links_from(joined[followed++]))
                if (remains[graph.links[link].to] == graph.links[link].reverse) join(graph.links[link]);
    };
    follow_remains();
    for (std::size_t next = 0; next < joined.size() && joined.size() < parents.size(); ++next)
        for (const LinkId link : graph.links_from(joined[next])) {
            join(graph.links[link]);
            follow_remains();
        }
    return parents;
}

std::vector<SwitchId> central_first(const Graph& graph) {
    const auto remoteness = routing::remoteness_from(graph, graph.switches_with_hosts());
    std::vector<SwitchId> ids(graph.switch_ids().begin(), graph.switch_ids().end());
    std::ranges::stable_sort(ids, {}, [&](SwitchId id) { return remoteness[id]; });
    return ids;
}

}  // namespace

std::vector<proof::Dependency> broadcast_turns(const Graph& graph, const Parents& tree) {
    std::vector<bool> used(graph.links.size());
    for (const SwitchId member : graph.switches_with_hosts())
        for (LinkId up = tree[member]; up != WEFT_NONE && !used[up]; up = tree[graph.links[up].to])
            used[up] = used[graph.links[up].reverse] = true;
    std::vector<proof::Dependency> turns;
    for (const LinkId in : graph.link_ids()) {
        if (!used[in]) continue;
        for (const LinkId out : graph.links_from(graph.links[in].to))
            if (used[out] && out != graph.links[in].reverse) turns.push_back({{in, 0}, {out, 0}});
    }
    return turns;
}

MulticastTree choose_multicast_tree(proof::DependencyGraph& unicast, const Parents& remains, SwitchId root,
                                    const std::vector<SwitchId>& good_roots) {
    const Graph& graph = *unicast.edges().wiring();
    MulticastTree best;
    const auto works = [&](SwitchId from, const Parents& kept) {
        Parents tree = grow(graph, from, kept);
        best.is_safe = unicast.allows(broadcast_turns(graph, tree));
        if (best.is_safe || best.parents.empty()) best.parents = std::move(tree);
        return best.is_safe;
    };
    const Parents nothing(graph.switches.size(), WEFT_NONE);
    const auto one_works = [&](const std::vector<SwitchId>& roots) {
        return std::ranges::any_of(std::span(roots).first(std::min(roots.size(), kRootsToTry)),
                                   [&](SwitchId from) { return works(from, nothing); });
    };
    if (root != WEFT_NONE && works(root, remains)) return best;
    if (!one_works(good_roots)) one_works(central_first(graph));
    return best;
}

}  // namespace weft::repair
